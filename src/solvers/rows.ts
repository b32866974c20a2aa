import type { Fit, Job } from './job.ts';

/** The rows that one fit learns from: the task's, less those held out or without weight. */
export interface TrainingRows {
  rows: Int32Array;
  /** For each of those rows, ±1 in classification, else the job's y. */
  targets: Float64Array;
  weights: Float64Array;
}

/** The part of a job that any thread can see. */
export type Labels = Pick<Job, 'y' | 'weights'>;

/** What a fit is to give for each value of the job's y: ±1 in classification, and else that value. */
export function targetsFor(positive: Fit['positive']): (y: number) => number {
  if (typeof positive !== 'object') return (y) => (positive === undefined ? y : y === positive ? 1 : -1);
  const members = new Set(positive);
  return (y) => (members.has(y) ? 1 : -1);
}

export function trainingRows(labels: Labels, taskRows: Int32Array, fit: Fit): TrainingRows {
  const { positive, classWeights, heldOut = [] } = fit;
  const rows = new Int32Array(taskRows.length);
  const targets = new Float64Array(taskRows.length);
  const weights = new Float64Array(taskRows.length);
  const targetOf = targetsFor(positive);
  let count = 0;
  for (let k = 0, held = 0; k < taskRows.length; k++) {
    const row = taskRows[k];
    while (held < heldOut.length && heldOut[held] < row) held++;
    if (held < heldOut.length && heldOut[held] === row) continue;
    const y = labels.y[row];
    const weight = (labels.weights ? labels.weights[row] : 1) * (classWeights ? classWeights[y] : 1);
    if (weight === 0) continue;
    rows[count] = row;
    targets[count] = targetOf(y);
    weights[count++] = weight;
  }
  return { rows: rows.subarray(0, count), targets: targets.subarray(0, count), weights: weights.subarray(0, count) };
}
