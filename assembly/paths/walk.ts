// Decision values of rows that change a few features at a time. A kernel is a shape of a sum over the features, so
// each support vector's sum is kept and corrected, and a step takes the same time however wide the rows are.
import { addScaled } from '../algebra';
import { Setup, SUMS, Term, TILE_BYTES, VALUES } from '../kernels/setup';
import { shape } from '../kernels/shape';
import { Doubles, doubleAt, Ids, idAt, multiplyAdd, pointerAt, setDouble } from '../lanes';
import { addTo, skip } from '../linear/arrays';
import { addRow, Rows, rowDot } from '../linear/rows';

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
  /** For each thread, three lists of `width` + 2 numbers. */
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

export function walk(thread: i32, from: i32, to: i32, walker: Walker, paths: Paths): void {
  const length = walker.width + 2;
  const kept = skip(walker.room, 3 * thread * length);
  const trial = skip(kept, length);
  const values = skip(trial, length);
  for (let path = from; path < to; path++) {
    const first = idAt(paths.firstSteps, path);
    copy(kept, walker.origin, length);
    for (let step = first; step < idAt(paths.firstSteps, path + 1); step++) {
      const sums = paths.accumulates || step == first ? kept : copy(trial, kept, length);
      for (let k = idAt(paths.firstEdits, step); k < idAt(paths.firstEdits, step + 1); k++)
        edit(walker, sums, idAt(paths.features, k), doubleAt(paths.values, 2 * k), doubleAt(paths.values, 2 * k + 1));
      shapeSums(walker, sums, pointerAt(walker.setup.scratches, thread), values);
      for (let f = 0; f < walker.functions; f++)
        setDouble(paths.decisions, step * walker.functions + f, rowDot(walker.coefficients, f, values));
    }
  }
}

/** memory.copy goes a byte at a time in shared memory. */
function copy(to: Doubles, from: Doubles, count: i32): Doubles {
  for (let k = 0; k < count; k += 2) v128.store(skip(to, k), v128.load(skip(from, k)));
  return to;
}

/** Changes a feature from a to b. What that does to a support vector whose own value z is 0 goes in the last number. */
function edit(walker: Walker, sums: Doubles, feature: i32, a: f64, b: f64): void {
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
