// Decision values of rows that change a few features at a time. A kernel is a shape of a sum over the features, so
// each support vector's sum is kept and corrected, and a step takes the same time however wide the rows are.
import { addScaled } from '../algebra';
import { Setup, SUMS, Term, TILE_BYTES, VALUES } from '../kernels/setup';
import { shape } from '../kernels/shape';
import { Doubles, doubleAt, Ids, idAt, multiplyAdd, pointerAt, setDouble } from '../lanes';
import { addTo, skip } from '../linear/arrays';
import { addRow, Rows, rowDot } from '../linear/rows';

/** The most paths in a chunk. */
export const PATHS_ABREAST = 8;

/** A model, and the room to work on it. A list of sums ends in one more number, which counts towards them all. */
@unmanaged
export class Walker {
  setup: Setup;
  term: Term;
  /** The support vectors' number, rounded up to 2. */
  width: i32;
  /** The support vectors, with a sparse row for each feature. */
  features: Rows;
  functions: i32;
  coefficients: Rows;
  /** The sums of the origin. */
  origin: Doubles;
  /** For each thread, PATHS_ABREAST + 2 lists of `width` + 2 numbers. */
  room: Doubles;
}

/** Path p has the steps from firstSteps[p] up to firstSteps[p + 1], and step s likewise its edits. */
@unmanaged
export class Paths {
  firstSteps: Ids;
  firstEdits: Ids;
  features: Ids;
  /** For each edit, the feature's value before and after. */
  values: Doubles;
  /** Whether a step builds on the last. If not, it builds on the path's first, which starts from the origin. */
  accumulates: i32;
  /** Steps × functions, without the biases. */
  decisions: Doubles;
}

/** The paths of a chunk advance together. They mostly edit the same feature next, which is then read from memory once. */
export function walk(thread: i32, from: i32, to: i32, walker: Walker, paths: Paths): void {
  const length = walker.width + 2;
  const trial = skip(walker.room, thread * (PATHS_ABREAST + 2) * length);
  const values = skip(trial, length);
  const firstKept = skip(values, length);
  start(walker, paths, from, to, firstKept);
  for (let turn = 0, goesOn = true; goesOn; turn++) {
    goesOn = false;
    for (let path = from; path < to; path++) {
      const step = idAt(paths.firstSteps, path) + turn;
      if (step >= idAt(paths.firstSteps, path + 1)) continue;
      goesOn = true;
      const kept = skip(firstKept, (path - from) * length);
      const sums = paths.accumulates ? kept : copy(trial, kept, length);
      for (let k = idAt(paths.firstEdits, step); turn > 0 && k < idAt(paths.firstEdits, step + 1); k++)
        edit(walker, sums, paths, k);
      shapeSums(walker, sums, pointerAt(walker.setup.scratches, thread), values);
      for (let f = 0; f < walker.functions; f++)
        setDouble(paths.decisions, step * walker.functions + f, rowDot(walker.coefficients, f, values));
    }
  }
}

/** Writes each path's sums after its first step, one list after another. */
function start(walker: Walker, paths: Paths, from: i32, to: i32, sums: Doubles): void {
  const length = walker.width + 2;
  for (let path = from; path < to; path++) copy(skip(sums, (path - from) * length), walker.origin, length);
  for (let turn = 0, goesOn = true; goesOn; turn++) {
    goesOn = false;
    for (let path = from; path < to; path++) {
      const step = idAt(paths.firstSteps, path);
      const k = idAt(paths.firstEdits, step) + turn;
      if (k >= idAt(paths.firstEdits, step + 1)) continue;
      goesOn = true;
      edit(walker, skip(sums, (path - from) * length), paths, k);
    }
  }
}

/** memory.copy goes a byte at a time in shared memory. */
function copy(to: Doubles, from: Doubles, count: i32): Doubles {
  for (let k = 0; k < count; k += 2) v128.store(skip(to, k), v128.load(skip(from, k)));
  return to;
}

/** Changes a feature from a to b. What that does to a support vector whose own value z is 0 goes in the last number. */
function edit(walker: Walker, sums: Doubles, paths: Paths, at: i32): void {
  const feature = idAt(paths.features, at);
  const a = doubleAt(paths.values, 2 * at);
  const b = doubleAt(paths.values, 2 * at + 1);
  const x = walker.features;
  const first = idAt(x.offsets, feature);
  const end = idAt(x.offsets, feature + 1);
  if (walker.term == Term.AbsoluteDifference) {
    const common = abs(b) - abs(a);
    addTo(skip(sums, walker.width), common);
    for (let k = first; k < end; k++) {
      const z = doubleAt(x.values, k);
      addTo(sums + idAt(x.places, k), abs(b - z) - abs(a - z) - common);
    }
    return;
  }
  // (b − z)² − (a − z)² = (b − a)(b + a) − 2 (b − a) z
  if (walker.term == Term.SquaredDifference) addTo(skip(sums, walker.width), (b - a) * (b + a));
  const factor = walker.term == Term.Product ? b - a : 2 * (a - b);
  if (end - first == x.width) addScaled<f64>(sums, factor, skip(x.values, first), x.width);
  else addRow(x, feature, factor, sums);
}

function shapeSums(walker: Walker, sums: Doubles, scratch: usize, values: Doubles): void {
  const setup = walker.setup;
  const scale = f64x2.splat(setup.scale);
  const offset = f64x2.splat(setup.offset + setup.scale * doubleAt(sums, walker.width));
  const tile = <i32>(TILE_BYTES / 8);
  for (let first = 0; first < walker.width; first += tile) {
    const count = min(tile, walker.width - first);
    for (let k = 0; k < count; k += 2)
      v128.store(skip(scratch + VALUES, k), multiplyAdd<f64>(v128.load(skip(sums, first + k)), scale, offset));
    copy(skip(values, first), shape<f64>(setup, scratch + VALUES, count << 3, scratch + SUMS), count);
  }
}
