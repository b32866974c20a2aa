// A packed matrix is a few thousand points laid out once, so that a single row of their kernel matrix is as cheap for
// each value as a block is. It is a run of panels, each with a line of eight vectors for every feature.
// The sums have the terms and the order of a block's, and so the same bits.

import { Bytes, Ids, idAt, loadSplat, Pointers, pointerAt } from '../lanes';
import { lookUp, toDistances } from './binary';
import { addTerm, storeSums } from './dense';
import {
  Lane,
  laneBytes,
  Product,
  ROUNDED_RUN,
  RoundedProduct,
  Setup,
  SquaredDifference,
  Storage,
  SUMS,
  Term,
  TILE_BYTES,
  VALUES,
} from './setup';
import { shape, toArguments } from './shape';

export const LINE: usize = 128;
const MANY_ROWS = 8;

function layOut<D>(setup: Setup, points: Ids, count: i32, packed: Bytes, words: usize, norms: Bytes): void {
  const lanes = <i32>(LINE / sizeof<D>());
  const isSparse = setup.storage == Storage.Sparse;
  for (let p = 0; p < count; p++) {
    const point = idAt(points, p);
    const lane = packed + (p / lanes) * words * LINE + (p % lanes) * sizeof<D>();
    const end = pointerAt(setup.pointStarts, point + 1);
    for (
      let entry = pointerAt(setup.pointStarts, point), line = lane;
      entry < end;
      entry += sizeof<D>() & ~1, line += LINE
    ) {
      if (isSparse) {
        line = lane + load<usize>(entry) * (LINE / 4);
        entry += 4;
      }
      store<D>(line, sizeof<D>() == 1 ? <D>(line != lane) : load<D>(entry));
    }
    store<D>(norms + p * sizeof<D>(), load<D>(setup.pointNorms + point * max(4, sizeof<D>())));
  }
}

/** The matrix and the norms, padded to whole panels, must be zeros. */
export function packMatrix(setup: Setup, points: Ids, count: i32, packed: Bytes, words: usize, norms: Bytes): void {
  if (setup.lane == Lane.Float64) layOut<u64>(setup, points, count, packed, words, norms);
  else if (setup.lane == Lane.Binary) layOut<u8>(setup, points, count, packed, words, norms);
  else layOut<u32>(setup, points, count, packed, words, norms);
}

/** One row against the panels from `panel` on, for `bytes` of sums. `Prefix` is u32 before a sparse value, else u8. */
function panelSums<D, Kind, Prefix>(
  start: Bytes,
  end: Bytes,
  panel: Bytes,
  panelBytes: usize,
  sums: Bytes,
  bytes: usize,
  isFirst: bool = true,
): void {
  for (const last = sums + bytes; sums < last; sums += LINE, panel += panelBytes) {
    let s0 = i32x4.splat(0);
    let s1 = s0;
    let s2 = s0;
    let s3 = s0;
    let s4 = s0;
    let s5 = s0;
    let s6 = s0;
    let s7 = s0;
    for (let entry = start, z = panel; entry < end; entry += sizeof<D>() & ~1, z += LINE) {
      if (sizeof<Prefix>() == 4) {
        z = panel + load<usize>(entry) * (LINE / 4);
        entry += 4;
      }
      const x = loadSplat<D>(entry);
      s0 = addTerm<D, Kind>(s0, x, v128.load(z, 0));
      s1 = addTerm<D, Kind>(s1, x, v128.load(z, 16));
      s2 = addTerm<D, Kind>(s2, x, v128.load(z, 32));
      s3 = addTerm<D, Kind>(s3, x, v128.load(z, 48));
      // Never taken: see `denseSums`.
      if (!z) break;
      s4 = addTerm<D, Kind>(s4, x, v128.load(z, 64));
      s5 = addTerm<D, Kind>(s5, x, v128.load(z, 80));
      s6 = addTerm<D, Kind>(s6, x, v128.load(z, 96));
      s7 = addTerm<D, Kind>(s7, x, v128.load(z, 112));
    }
    inline.always(storeSums<Kind>(sums, s0, s1, isFirst));
    inline.always(storeSums<Kind>(sums + 32, s2, s3, isFirst));
    inline.always(storeSums<Kind>(sums + 64, s4, s5, isFirst));
    inline.always(storeSums<Kind>(sums + 96, s6, s7, isFirst));
  }
}

export function shapeInto<T>(setup: Setup, from: Bytes, bytes: usize, to: Bytes): void {
  if (shape<T>(setup, from, bytes, to) == to) return;
  for (let at: usize = 0; at < bytes; at += 16) v128.store(to + at, v128.load(from + at));
}

function storeRow<D, T>(
  setup: Setup,
  scratch: Bytes,
  row: Ids,
  packed: Bytes,
  words: usize,
  norms: Bytes,
  count: i32,
  target: Bytes,
): void {
  const start = pointerAt(setup.rowStarts, idAt(row, 0));
  const end = pointerAt(setup.rowStarts, idAt(row, 0) + 1);
  const sums = scratch + SUMS;
  const most = <i32>(TILE_BYTES / 16);
  for (let p = 0; p < count; p += most) {
    const points = min(most, count - p);
    const bytes: usize = points * sizeof<D>();
    const panel = packed + p * sizeof<D>() * words;
    if (setup.storage == Storage.Sparse) panelSums<D, Product, u32>(start, end, panel, words * LINE, sums, bytes);
    else if (isDefined(IN_MATRIX) && sizeof<D>() == 4 && setup.lane == Lane.Rounded) {
      for (let run = start; run < end; run += ROUNDED_RUN) {
        const lines = panel + (run - start) * (LINE / 4);
        panelSums<i32, RoundedProduct, u8>(
          run,
          min(end, run + ROUNDED_RUN),
          lines,
          words * LINE,
          sums,
          bytes,
          run == start,
        );
      }
    } else if (isInteger<D>() || setup.term == Term.Product)
      panelSums<D, Product, u8>(start, end, panel, words * LINE, sums, bytes);
    else panelSums<D, SquaredDifference, u8>(start, end, panel, words * LINE, sums, bytes);
    toArguments<D, T>(setup, sums, row, 1, bytes, norms + p * sizeof<D>(), scratch + VALUES);
    shapeInto<T>(setup, scratch + VALUES, points * sizeof<T>(), target + p * sizeof<T>());
  }
}

/** Writes the indices of a binary row's values with `count` points, from a panel on. */
export function binaryIndices(
  setup: Setup,
  row: i32,
  panel: Bytes,
  words: usize,
  norms: Bytes,
  count: i32,
  to: Bytes,
): void {
  panelSums<u8, Product, u32>(
    pointerAt(setup.rowStarts, row),
    pointerAt(setup.rowStarts, row + 1),
    panel,
    words * LINE,
    to,
    count,
  );
  if (!setup.usesNorms) return;
  const norm = v128.load8_splat(setup.rowNorms + (row << 2));
  const end = to + count;
  do {
    v128.store(to, toDistances(v128.load(to), norm, v128.load(norms)));
    v128.store(to, toDistances(v128.load(to, 16), norm, v128.load(norms, 16)), 16);
    to += 32;
    norms += 32;
  } while (to < end);
}

function storeBinaryRow(
  setup: Setup,
  scratch: Bytes,
  row: i32,
  packed: Bytes,
  words: usize,
  norms: Bytes,
  count: i32,
  target: Bytes,
): void {
  const sums = scratch + SUMS;
  for (let p = 0; p < count; p += TILE_BYTES) {
    const points = min(<i32>TILE_BYTES, count - p);
    binaryIndices(setup, row, packed + p * words, words, norms + p, points, sums);
    lookUp(setup, sums, points, target + p * setup.valueBytes);
  }
}

/**
 * Sparse rows read their lines in an order that no core can foresee, so for many of them the panels are read in turn
 * first.
 */
function prefetch(from: Bytes, bytes: usize, scratch: Bytes): void {
  let any = 0;
  for (const end = from + bytes; from < end; from += 64) any |= load<i32>(from);
  store<i32>(scratch, any);
}

/** targets[r][p] = K(rows[r], point p), for the points from `from`, which begins a panel, up to `to`, a multiple of 32. */
export function storeFromPacked(
  thread: i32,
  from: i32,
  to: i32,
  setup: Setup,
  packed: Bytes,
  words: usize,
  norms: Bytes,
  rows: Ids,
  count: i32,
  targets: Pointers,
): void {
  const scratch = pointerAt(setup.scratches, thread);
  const points = to - from;
  packed += from * laneBytes(setup) * words;
  norms += from * laneBytes(setup);
  if (isDefined(IN_MATRIX) && setup.storage == Storage.Sparse && count >= MANY_ROWS)
    prefetch(packed, points * laneBytes(setup) * words, scratch);
  for (let r = 0; r < count; r++) {
    const row = rows + (r << 2);
    const target = pointerAt(targets, r) + from * setup.valueBytes;
    if (setup.lane == Lane.Binary) storeBinaryRow(setup, scratch, idAt(row, 0), packed, words, norms, points, target);
    else if (setup.lane == Lane.Float32 || setup.lane == Lane.Rounded)
      storeRow<f32, f32>(setup, scratch, row, packed, words, norms, points, target);
    else if (setup.lane == Lane.Float64) storeRow<f64, f64>(setup, scratch, row, packed, words, norms, points, target);
    else if (setup.valueBytes == 4) storeRow<i32, f32>(setup, scratch, row, packed, words, norms, points, target);
    else storeRow<i32, f64>(setup, scratch, row, packed, words, norms, points, target);
  }
}
