// One tile of kernel values, for any storage, lane and precision.

import { callback } from '../env';
import { Bytes, doubleAt, Ids, idAt, pointerAt, setDouble } from '../lanes';
import { binaryTile, markPanel } from './binary';
import { denseSums, fillDensePanel } from './dense';
import {
  AbsoluteDifference,
  Lane,
  LINES,
  laneBytes,
  NORMS,
  PANEL,
  Product,
  RoundedProduct,
  Setup,
  SquaredDifference,
  STRIP_BYTES,
  Storage,
  SUMS,
  Term,
  VALUES,
} from './setup';
import { shape, toArguments } from './shape';
import { clearLines, fillSparsePanel, sparseSums } from './sparse';
import { textSums } from './text';

/** How many lanes a panel of that many points has: one strip, or all. */
export function lanesFor(setup: Setup, count: i32): i32 {
  const strip = <i32>(STRIP_BYTES / laneBytes(setup));
  return count <= strip && setup.storage != Storage.Sparse ? strip : PANEL;
}

function open<D>(setup: Setup, scratch: Bytes, points: Ids, count: i32): void {
  const lanes = lanesFor(setup, count);
  const panel = scratch + setup.panelOffset;
  if (sizeof<D>() == 1) markPanel(setup, panel, PANEL, points, count, 1);
  else if (setup.storage == Storage.Dense) fillDensePanel<D>(setup, panel, points, count, lanes);
  else if (setup.storage == Storage.Sparse)
    fillSparsePanel<D>(setup, panel, scratch + LINES, points, count, lanes * sizeof<D>());
  for (let lane = 0; lane < lanes; lane++) {
    const point = idAt(points, min(lane, count - 1));
    store<D>(scratch + lane * sizeof<D>(), load<D>(setup.pointNorms + point * max(4, sizeof<D>())), NORMS);
  }
}

/** Lays up to 32 points out in the thread's panel. */
export function openPanel(setup: Setup, scratch: Bytes, points: Ids, count: i32): void {
  if (laneBytes(setup) == 4) open<u32>(setup, scratch, points, count);
  else if (laneBytes(setup) == 1) open<u8>(setup, scratch, points, count);
  else open<u64>(setup, scratch, points, count);
}

export function closePanel(setup: Setup, scratch: Bytes, points: Ids, count: i32): void {
  if (setup.storage != Storage.Sparse) return;
  if (laneBytes(setup) == 4) clearLines<u32>(setup, scratch + LINES, points, count);
  else if (laneBytes(setup) == 1) markPanel(setup, scratch + setup.panelOffset, PANEL, points, count, 0);
  else clearLines<u64>(setup, scratch + LINES, points, count);
}

/** Kernel values that are looked up, or asked of the user's function, as f64. */
function givenSums(setup: Setup, points: Ids, pointCount: i32, rows: Ids, count: i32, lanes: i32, tile: Bytes): void {
  memory.fill(tile, 0, count * lanes * 8);
  for (let lane = 0; lane < pointCount; lane++) {
    const point = idAt(points, lane);
    for (let row = 0; row < count; row++) {
      const id = idAt(rows, row);
      const value =
        setup.storage == Storage.Custom ? callback(id, point) : doubleAt(pointerAt(setup.pointStarts, point), id);
      setDouble(tile, row * lanes + lane, value);
    }
  }
}

function numericSums<D, Kind>(setup: Setup, scratch: Bytes, rows: Ids, count: i32, stride: usize): void {
  const panel = scratch + setup.panelOffset;
  if (setup.storage == Storage.Dense) denseSums<D, Kind>(setup, panel, rows, count, stride, scratch + SUMS);
  else sparseSums<D, Kind>(setup, panel, scratch + LINES, rows, count, stride, scratch + SUMS);
}

function values<D, T>(setup: Setup, scratch: Bytes, points: Ids, pointCount: i32, rows: Ids, count: i32): Bytes {
  const lanes = lanesFor(setup, pointCount);
  const stride: usize = lanes * sizeof<D>();
  const panel = scratch + setup.panelOffset;
  const sums = scratch + SUMS;
  if (!rows) for (let at: usize = 0; at < stride; at += 16) v128.store(sums + at, v128.load(scratch + at, NORMS));
  else if (isInteger<D>()) numericSums<D, Product>(setup, scratch, rows, count, stride);
  else if (isDefined(IN_MATRIX) && sizeof<D>() == 4 && setup.lane == Lane.Rounded)
    denseSums<i32, RoundedProduct>(setup, panel, rows, count, stride, sums);
  else if (setup.storage > Storage.Text) givenSums(setup, points, pointCount, rows, count, lanes, sums);
  else if (setup.storage == Storage.Text)
    textSums<D>(setup, panel, scratch + NORMS, points, pointCount, rows, count, stride, sums);
  else if (setup.term == Term.Product) numericSums<D, Product>(setup, scratch, rows, count, stride);
  else if (setup.term == Term.AbsoluteDifference)
    numericSums<D, AbsoluteDifference>(setup, scratch, rows, count, stride);
  else denseSums<D, SquaredDifference>(setup, panel, rows, count, stride, sums);
  toArguments<D, T>(setup, sums, rows, count, stride, scratch + NORMS, scratch + VALUES);
  return shape<T>(setup, scratch + VALUES, count * lanes * sizeof<T>(), sums);
}

/**
 * K(rows, the open panel's points) for up to 32 rows. Returns the tile: a row of `lanesFor` values, or indices, for each.
 * With no `rows`, the one row holds each point's value with itself, from its norm.
 */
export function tileOf(setup: Setup, scratch: Bytes, points: Ids, pointCount: i32, rows: Ids, count: i32): Bytes {
  if (setup.lane == Lane.Binary) {
    binaryTile(setup, scratch + setup.panelOffset, scratch + NORMS, rows, count, scratch + SUMS);
    return scratch + SUMS;
  }
  if (setup.lane == Lane.Float32 || setup.lane == Lane.Rounded)
    return values<f32, f32>(setup, scratch, points, pointCount, rows, count);
  if (setup.lane == Lane.Float64) return values<f64, f64>(setup, scratch, points, pointCount, rows, count);
  if (setup.valueBytes == 4) return values<i32, f32>(setup, scratch, points, pointCount, rows, count);
  return values<i32, f64>(setup, scratch, points, pointCount, rows, count);
}

/** Fills the table of a setup for binary rows, by the kernel's one formula. */
export function tabulate(setup: Setup): void {
  const scratch = pointerAt(setup.scratches, 0);
  for (let k = 0; k < 256; k++) setDouble(scratch + VALUES, k, setup.scale * k + setup.offset);
  const values = shape<f64>(setup, scratch + VALUES, 2048, scratch + SUMS);
  for (let k = 0; k < 256; k++) setDouble(setup.table, k, doubleAt(values, k));
}
