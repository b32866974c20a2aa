// Runs one task straight on the solvers, with no options or model around it.

import { Random } from '../../src/core/random.ts';
import type { Trace } from '../../src/engine/trace.ts';
import type { Fit, FitResult, Job, RunOptions, Task } from '../../src/solvers/job.ts';
import { runLocally } from '../../src/solvers/run.ts';
import { toDense } from './problems.ts';

export type Data = Omit<Job, 'tasks'>;

export async function runFits(
  data: Data,
  task: Partial<Task>,
  fits: Fit[],
  options: RunOptions = { threads: 1 },
  trace?: Trace,
) {
  const whole = { kernel: { type: 'linear' }, tolerance: 1e-3, seed: 1, ...task, fits } as Task;
  return (await runLocally({ ...data, tasks: [whole] }, options, trace))[0] as FitResult[];
}

export const classify = (cost = 1): Fit => ({ formulation: { type: 'c-svc', cost }, positive: 1 });
export const regress = (cost = 1, epsilon = 0.1): Fit => ({ formulation: { type: 'epsilon-svr', cost, epsilon } });

/** Normal rows, with a target that is linear but for noise, and its sign as a class. Rows 0 and 1 are of each class. */
export function linearRows(seed: number, rows: number, columns: number, { noise = 0.5, density = 1 } = {}) {
  const random = new Random(seed);
  const truth = Array.from({ length: columns }, () => random.normal());
  const x = Array.from({ length: rows }, () => truth.map(() => (random.uniform() < density ? random.normal() : 0)));
  const targets = Float64Array.from(x, (row) => dotOf(row, truth) + noise * random.normal());
  const y = targets.map((target, row) => (row < 2 ? row : +(target > 0.3)));
  return { rows: x, x: toDense(x), y, targets, random };
}

export function dotOf(a: ArrayLike<number>, b: ArrayLike<number>): number {
  let sum = 0;
  for (let k = 0; k < a.length; k++) sum += a[k] * b[k];
  return sum;
}

export const decisionsOf = ({ weights, bias }: FitResult, rows: number[][]): number[] =>
  rows.map((row) => dotOf(row, weights as Float64Array) + bias);
