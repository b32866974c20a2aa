// K is symmetric, so one tile serves the sums of its points and those of its rows.
import { lookUp } from '../kernels/binary';
import { multiplyTile } from '../kernels/block';
import { PANEL, Setup, TILE_ROWS, VALUES } from '../kernels/setup';
import { closePanel, openPanel, tileOf } from '../kernels/tile';
import { Bytes, Doubles, Ids, loadWide, multiplyAdd, Pointers, pointerAt, setDouble, sumOfLanes } from '../lanes';

/** sums[r] = Σ coefficients[lane] tile[r][lane]. */
function multiplyAcross<T>(tile: Bytes, count: i32, coefficients: Doubles, sums: Doubles): void {
  for (let row = 0; row < count; row++) {
    let s0 = f64x2.splat(0);
    let s1 = s0;
    for (let at = coefficients; at < coefficients + 8 * PANEL; at += 32, tile += 4 * sizeof<T>()) {
      s0 = multiplyAdd<f64>(loadWide<T>(tile), v128.load(at), s0);
      s1 = multiplyAdd<f64>(loadWide<T>(tile + 2 * sizeof<T>()), v128.load(at, 16), s1);
    }
    setDouble(sums, row, sumOfLanes<f64>(f64x2.add(s0, s1)));
  }
}

/**
 * `multiplyBlock` on whole panels, which also writes what each panel's points, with their `ownCoefficients`, add to the sums
 * of the rows: `count` numbers at the panel's address in `shares`.
 */
export function multiplySymmetric(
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
  ownCoefficients: Doubles,
  shares: Pointers,
): void {
  const scratch = pointerAt(setup.scratches, thread);
  for (let p = first + from; p < first + to; p += PANEL) {
    const panel = points + (p << 2);
    openPanel(setup, scratch, panel, PANEL);
    for (let row = 0; row < count; row += TILE_ROWS) {
      const height = min(TILE_ROWS, count - row);
      let tile = tileOf(setup, scratch, panel, PANEL, rows + (row << 2), height);
      multiplyTile(setup, tile, PANEL, coefficients + (row << 3), height, sums + (p << 3));
      if (setup.table) {
        lookUp(setup, tile, height * PANEL, scratch + VALUES);
        tile = scratch + VALUES;
      }
      const share = pointerAt(shares, p / PANEL) + (row << 3);
      if (setup.valueBytes == 4) multiplyAcross<f32>(tile, height, ownCoefficients + (p << 3), share);
      else multiplyAcross<f64>(tile, height, ownCoefficients + (p << 3), share);
    }
    closePanel(setup, scratch, panel, PANEL);
  }
}
