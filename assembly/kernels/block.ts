// Passes over the points from `first + from` up to `first + to`, a panel at a time. Outputs are padded to whole panels.
import { Bytes, Doubles, Ids, idAt, Pointers, pointerAt, setDouble, storeStrip } from '../lanes';
import { lookUp } from './binary';
import { multiplyLanes } from './product';
import { PANEL, Setup, STRIP_BYTES, Storage, Term, TILE_ROWS, VALUES } from './setup';
import { closePanel, lanesFor, openPanel, tileOf } from './tile';

export function multiplyTile(
  setup: Setup,
  tile: Bytes,
  points: i32,
  coefficients: Doubles,
  count: i32,
  sums: Doubles,
): void {
  const lanes = lanesFor(setup, points);
  if (setup.table) multiplyLanes<u8>(tile, lanes, points, coefficients, count, sums, setup.table);
  else if (setup.valueBytes == 4) multiplyLanes<f32>(tile, lanes, points, coefficients, count, sums, 0);
  else multiplyLanes<f64>(tile, lanes, points, coefficients, count, sums, 0);
}

/** sums[lane] += Σ coefficients[r] K(rows[r], points[lane]) for one panel. */
export function multiplyPanel(
  setup: Setup,
  scratch: Bytes,
  points: Ids,
  pointCount: i32,
  rows: Ids,
  count: i32,
  coefficients: Doubles,
  sums: Doubles,
): void {
  openPanel(setup, scratch, points, pointCount);
  for (let row = 0; row < count; row += TILE_ROWS) {
    const height = min(TILE_ROWS, count - row);
    const tile = tileOf(setup, scratch, points, pointCount, rows + (row << 2), height);
    multiplyTile(setup, tile, pointCount, coefficients + (row << 3), height, sums);
  }
  closePanel(setup, scratch, points, pointCount);
}

/** sums[p] += Σ coefficients[r] K(rows[r], points[p]). */
export function multiplyBlock(
  thread: i32,
  from: i32,
  to: i32,
  first: i32,
  setup: Setup,
  points: Ids,
  rows: Ids,
  count: i32,
  coefficients: Doubles,
  sums: Doubles,
): void {
  const scratch = pointerAt(setup.scratches, thread);
  for (let p = first + from; p < first + to; p += PANEL) {
    multiplyPanel(
      setup,
      scratch,
      points + (p << 2),
      min(PANEL, first + to - p),
      rows,
      count,
      coefficients,
      sums + (p << 3),
    );
  }
}

/** targets[r][p] = K(rows[r], points[p]). */
export function storeBlock(
  thread: i32,
  from: i32,
  to: i32,
  first: i32,
  setup: Setup,
  points: Ids,
  rows: Ids,
  count: i32,
  targets: Pointers,
): void {
  const scratch = pointerAt(setup.scratches, thread);
  for (let p = first + from; p < first + to; p += PANEL) {
    const panel = points + (p << 2);
    const pointCount = min(PANEL, first + to - p);
    const stride = lanesFor(setup, pointCount) * setup.valueBytes;
    const column = p * setup.valueBytes;
    openPanel(setup, scratch, panel, pointCount);
    for (let top = 0; top < count; top += TILE_ROWS) {
      const height = min(TILE_ROWS, count - top);
      let tile = tileOf(setup, scratch, panel, pointCount, rows + (top << 2), height);
      for (let row = top; row < top + height; row++) {
        let target = pointerAt(targets, row) + column;
        if (setup.table) lookUp(setup, tile + (row - top) * PANEL, PANEL, target);
        else
          for (const end = tile + stride; tile < end; tile += STRIP_BYTES, target += STRIP_BYTES) {
            storeStrip(target, v128.load(tile), v128.load(tile, 16));
          }
      }
    }
    closePanel(setup, scratch, panel, pointCount);
  }
}

/**
 * Several sums at once, from one evaluation of each kernel value. The rows are cut into tiles, and tile t has the
 * entries from `offsets[t]` up to `offsets[t + 1]`: each is an output, a first row in the tile, a number of rows and
 * the address of their coefficients. A panel's sums lie together: 32 for each output in turn.
 */
export function projectBlock(
  thread: i32,
  from: i32,
  to: i32,
  first: i32,
  setup: Setup,
  points: Ids,
  rows: Ids,
  count: i32,
  offsets: Ids,
  entries: Bytes,
  outputs: i32,
  sums: Doubles,
): void {
  const scratch = pointerAt(setup.scratches, thread);
  for (let p = first + from; p < first + to; p += PANEL) {
    const panel = points + (p << 2);
    const pointCount = min(PANEL, first + to - p);
    const stride = lanesFor(setup, pointCount) * (setup.table ? 1 : setup.valueBytes);
    openPanel(setup, scratch, panel, pointCount);
    for (let top = 0, t = 0; top < count; top += TILE_ROWS, t++) {
      const tile = tileOf(setup, scratch, panel, pointCount, rows + (top << 2), min(TILE_ROWS, count - top));
      const end = entries + (idAt(offsets, t + 1) << 4);
      for (let entry = entries + (idAt(offsets, t) << 4); entry < end; entry += 16) {
        const output = sums + ((p * outputs + idAt(entry, 0) * PANEL) << 3);
        multiplyTile(setup, tile + idAt(entry, 1) * stride, pointCount, pointerAt(entry, 3), idAt(entry, 2), output);
      }
    }
    closePanel(setup, scratch, panel, pointCount);
  }
}

/** diagonal[p] = K(points[p], points[p]), by the same arithmetic as any other value. */
export function diagonalBlock(
  thread: i32,
  from: i32,
  to: i32,
  first: i32,
  setup: Setup,
  points: Ids,
  diagonal: Doubles,
): void {
  const scratch = pointerAt(setup.scratches, thread);
  // A numeric row's product with itself is its norm, which gives a whole panel at once.
  const byNorms = setup.storage <= Storage.Sparse && !setup.table && !setup.usesNorms && setup.term == Term.Product;
  for (let p = first + from; p < first + to; ) {
    const panel = points + (p << 2);
    const count = byNorms ? min(PANEL, first + to - p) : 1;
    openPanel(setup, scratch, panel, count);
    let tile = tileOf(setup, scratch, panel, count, byNorms ? 0 : panel, 1);
    if (setup.table) {
      lookUp(setup, tile, 4, scratch + VALUES);
      tile = scratch + VALUES;
    }
    for (let k = 0; k < count; k++)
      setDouble(diagonal, p++, setup.valueBytes == 4 ? load<f32>(tile + 4 * k) : load<f64>(tile + 8 * k));
    closePanel(setup, scratch, panel, count);
  }
}
