// Rows of zeros and ones cost so little that finding one takes longer than passing it over a panel. So they meet
// a panel of a packed matrix, which has four times the lanes. The sums have the same bits.
import { markPanel } from '../kernels/binary';
import { binaryIndices, LINE } from '../kernels/packed';
import { multiplyLanes } from '../kernels/product';
import { NORMS, Setup, SUMS, TILE_ROWS } from '../kernels/setup';
import { Bytes, Doubles, Ids, idAt, pointerAt } from '../lanes';

const LANES = <i32>LINE;

/**
 * `multiplyBlock` for binary rows. Each thread has a panel of `words` lines at `panels`, which are zeros before and
 * after.
 */
export function multiplyBinary(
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
  panels: Bytes,
  words: usize,
): void {
  const scratch = pointerAt(setup.scratches, thread);
  const panel = panels + thread * words * LINE;
  for (let p = first + from; p < first + to; p += LANES) {
    const lanes = min(LANES, first + to - p);
    markPanel(setup, panel, LINE, points + (p << 2), lanes, 1);
    for (let lane = 0; lane < lanes; lane++)
      store<u8>(scratch + lane, idAt(setup.pointNorms, idAt(points, p + lane)), NORMS);
    for (let top = 0; top < count; top += TILE_ROWS) {
      const height = min(TILE_ROWS, count - top);
      for (let r = 0; r < height; r++)
        binaryIndices(setup, idAt(rows, top + r), panel, words, scratch + NORMS, LANES, scratch + SUMS + r * LINE);
      multiplyLanes<u8>(scratch + SUMS, LANES, lanes, coefficients + (top << 3), height, sums + (p << 3), setup.table);
    }
    markPanel(setup, panel, LINE, points + (p << 2), lanes, 0);
  }
}
