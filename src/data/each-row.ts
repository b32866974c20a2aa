import type { Steps } from '../core/steps.ts';

const CELLS_A_STEP = 2 ** 13;
/** A text takes about as long as this many numbers. */
export const CELLS_A_TEXT = 100;

/** Visits rows of about `width` cells in turn, with a pause after every few thousand cells. */
export function* eachRow(rows: number, width: number, visit: (row: number) => void): Steps<void> {
  const step = Math.ceil(CELLS_A_STEP / (width + 1));
  for (let start = 0; start < rows; start += step) {
    if (start > 0) yield;
    for (let row = start; row < Math.min(start + step, rows); row++) visit(row);
  }
}
