import type { Task } from '../job.ts';

/** The distinct rows that a task touches, in the order in which its kernel matrix has them. */
export interface Points {
  /** A row of each point. */
  rows: Uint32Array;
  /** Whether equal rows share a point. */
  areMerged: boolean;
  /** The point of a row. */
  of(row: number): number;
}

/**
 * `duplicates` gives the first row equal to each of the job's `total` rows. Points follow `order`, or else the task's
 * rows.
 */
export function pointsOf(
  task: Task,
  taskRows: Int32Array,
  total: number,
  duplicates?: Int32Array,
  order?: Uint32Array,
): Points {
  // Counted from 1, so that 0 is none.
  const numbers = new Int32Array(total);
  const lists = [taskRows, ...new Set(task.fits.flatMap(({ heldOut }) => (heldOut ? [heldOut] : [])))];
  const rows = new Uint32Array(
    Math.min(
      total,
      lists.reduce((sum, list) => sum + list.length, 0),
    ),
  );
  let count = 0;
  for (const list of lists) {
    for (let k = 0; k < list.length; k++) {
      const first = duplicates ? duplicates[list[k]] : list[k];
      if (numbers[first]) continue;
      rows[count++] = first;
      numbers[first] = count;
    }
  }
  if (order) {
    for (let k = 0, next = 0; k < order.length; k++) {
      if (!numbers[order[k]]) continue;
      rows[next++] = order[k];
      numbers[order[k]] = next;
    }
  }
  return {
    rows: rows.subarray(0, count),
    areMerged: duplicates !== undefined,
    of: (row) => numbers[duplicates ? duplicates[row] : row] - 1,
  };
}
