import { MaxMarginError } from '../core/errors.ts';
import type { Steps } from '../core/steps.ts';
import { isSparse, type Matrix } from '../data/features.ts';
import type { Arena } from '../engine/arena.ts';
import type { Team } from '../engine/team.ts';
import { program } from '../generated/kernels.ts';
import { RowReader } from './row-reader.ts';
import { laneBytes, type Rows } from './rows.ts';
import type { Space } from './space.ts';

/** With norms below this, every value fits 16 bits, and every product and squared distance fits 31. */
const INTEGER_NORM = 2 ** 29;
const VALUES_IN_A_STEP = 500_000;

export interface Packing {
  rows: Rows;
  /** Each row's norm, or Infinity for a row that an integer space cannot hold. */
  norms: Float64Array;
}

/** Writes the reader's row at a byte offset, and returns the next, or −1 if the row is not of whole numbers. */
type RowWriter = (reader: RowReader, at: number) => number;

function integerWriter(shorts: Int16Array, ints: Int32Array, sparse: boolean, words: number): RowWriter {
  return ({ columns, values, count }, at) => {
    let word = at / 4;
    if (!sparse) for (let k = 0; k < words; k++) ints[word + k] = 0;
    for (let k = 0, pair = -1; k < count; k++) {
      const column = columns[k];
      if ((values[k] | 0) !== values[k]) return -1;
      if (sparse && column >> 1 !== pair) {
        pair = column >> 1;
        ints[word++] = 4 * pair;
        ints[word++] = 0;
      }
      shorts[sparse ? 2 * word - 2 + (column & 1) : 2 * word + column] = values[k];
    }
    return 4 * (sparse ? word : word + words);
  };
}

function denseWriter(doubles: Float64Array, words: number): RowWriter {
  return ({ columns, values, count }, at) => {
    const start = at / 8;
    if (count < words) for (let k = 0; k < words; k++) doubles[start + k] = 0;
    for (let k = 0; k < count; k++) doubles[start + columns[k]] = values[k];
    return at + 8 * words;
  };
}

function sparseWriter(view: DataView): RowWriter {
  return ({ columns, values, count }, at) => {
    for (let k = 0; k < count; k++, at += 12) {
      view.setUint32(at, 4 * columns[k], true);
      view.setFloat64(at + 4, values[k], true);
    }
    return at;
  };
}

/** The most entries in one of the rows, and in all, once they are centred. */
function countEntries(space: Space, x: Matrix, from: number, to: number): [longest: number, total: number] {
  if (!isSparse(x)) return [space.width, (to - from) * space.width];
  const added = space.centred.length;
  let longest = 0;
  for (let row = from; row < to; row++) longest = Math.max(longest, x.offsets[row + 1] - x.offsets[row]);
  return [longest + added, x.offsets[to] - x.offsets[from] + (to - from) * added];
}

/** Packs the rows from `from` up to `to` without loss. `entries` bounds their non-zeros, if that is known. */
export function* packRows(
  arena: Arena,
  space: Space,
  x: Matrix,
  from: number,
  to: number,
  entries = Infinity,
): Steps<Packing> {
  const { sparse, integer, width } = space;
  const count = to - from;
  const lane = integer ? 'int16' : 'float64';
  const words = 2 * Math.ceil(width / (integer ? 4 : 2));
  const wordBytes = laneBytes(lane) + (sparse ? 4 : 0);
  const [mostEntries, allEntries] = countEntries(space, x, from, to);
  const size = wordBytes * (sparse ? Math.min(entries, allEntries) : count * words);
  const start = arena.bytes(size);
  const bytes = arena.view(Uint8Array, start, size);
  const write = integer
    ? integerWriter(arena.view(Int16Array, start, size / 2), arena.view(Int32Array, start, size / 4), sparse, words)
    : sparse
      ? sparseWriter(new DataView(bytes.buffer, start, size))
      : denseWriter(arena.view(Float64Array, start, size / 8), words);
  const reader = new RowReader(space, x, mostEntries);
  const starts = arena.array(Uint32Array, count + 1);
  const norms = arena.array(Float64Array, count);
  const rows: Rows = {
    layout: sparse ? 'sparse' : 'dense',
    lane,
    count,
    starts: starts.byteOffset,
    norms: norms.byteOffset,
    words,
    longest: 0,
    average: 0,
    largestNorm: 0,
  };

  let at = 0;
  function packRun(first: number, last: number): void {
    for (let k = first; k < last; k++) {
      const norm = reader.read(from + k);
      if (!(norm < 1e300))
        throw new MaxMarginError('overflow', `Row ${from + k + 1} has values too large to square. Scale the data.`);
      let next = integer && norm >= INTEGER_NORM ? -1 : write(reader, at);
      norms[k] = next < 0 ? Infinity : norm;
      if (next < 0) next = sparse ? at : at + wordBytes * words;
      starts[k] = start + at;
      rows.longest = Math.max(rows.longest, (next - at) / wordBytes);
      rows.largestNorm = Math.max(rows.largestNorm, norms[k]);
      at = next;
    }
  }
  const run = Math.ceil((VALUES_IN_A_STEP * count) / (allEntries + size / wordBytes + count + 1));
  for (let first = 0; first < count; first += run) {
    if (first > 0) yield;
    packRun(first, Math.min(count, first + run));
  }
  starts[count] = start + at;
  rows.average = at / wordBytes / Math.max(1, count);
  if (integer) rows.norms = arena.copy(Int32Array, norms).byteOffset;
  return { rows, norms };
}

/** A float32 copy of float64 rows. */
export function narrowRows(team: Team, arena: Arena, exact: Rows, absolute: boolean): Rows {
  const { count } = exact;
  const sparse = exact.layout === 'sparse';
  const [wide, narrow] = sparse ? [12, 8] : [8, 4];
  const sources = arena.view(Uint32Array, exact.starts, count + 1);
  const words = (sources[count] - sources[0]) / wide;
  const start = arena.bytes(words * narrow);
  const starts = arena.array(Uint32Array, count + 1);
  for (let row = 0; row <= count; row++) starts[row] = start + ((sources[row] - sources[0]) / wide) * narrow;
  const norms = arena.bytes(4 * count);
  const pass = team.engine.load(program).narrowRows;
  team.run(pass, count, 1024, 2 * words, exact.starts, starts.byteOffset, norms, +sparse, +absolute);
  return { ...exact, lane: 'float32', starts: starts.byteOffset, norms };
}
