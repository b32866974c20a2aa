import type { Task } from '../job.ts';

/** The distinct rows that a task touches, in the order in which its kernel matrix has them. */
export interface Points {
  /** A row of each point. */
  rows: Uint32Array;
  /** The point of a row. */
  of(row: number): number;
}

/** `twins` gives the first row equal to each row. Points follow `order`, or else the task's rows. */
export function pointsOf(task: Task, taskRows: Int32Array, twins: Int32Array, order?: Uint32Array): Points {
  // Counted from 1, so that 0 is none.
  const numbers = new Int32Array(twins.length);
  const lists = [taskRows, ...new Set(task.fits.flatMap(({ heldOut }) => (heldOut ? [heldOut] : [])))];
  const rows = new Uint32Array(
    Math.min(
      twins.length,
      lists.reduce((sum, list) => sum + list.length, 0),
    ),
  );
  let count = 0;
  for (const list of lists) {
    for (let k = 0; k < list.length; k++) {
      const first = twins[list[k]];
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
  return { rows: rows.subarray(0, count), of: (row) => numbers[twins[row]] - 1 };
}
