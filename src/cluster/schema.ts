// Workers check all that they are sent, because the solvers index memory by these numbers without looking.
import {
  array,
  boolean,
  doubles,
  finite,
  numberWhere,
  object,
  oneOf,
  optional,
  parse,
  positive,
  type Schema,
  share,
  text,
  variant,
  whole,
} from '../core/schemas.ts';
import { isTexts, rowCount } from '../data/features.ts';
import { readsTexts } from '../kernels/kernel.ts';
import { featuresSchema, integers, kernelSchema } from '../model/parts-schema.ts';
import type { Fit, Job, Task } from '../solvers/job.ts';
import { clusterError } from './redis.ts';
import type { Parcel } from './store.ts';

export type Rows = Omit<Job, 'tasks'>;

const count = whole(0, Number.MAX_SAFE_INTEGER);
const limit = optional(whole(1, Number.MAX_SAFE_INTEGER));
const notNegative = numberWhere((value) => value >= 0 && value < Infinity);
const flag = optional(boolean);

const formulation = variant('type', {
  'c-svc': { cost: numberWhere((cost) => cost > 0) },
  'nu-svc': { nu: share },
  'epsilon-svr': { cost: positive, epsilon: notNegative },
  'nu-svr': { cost: positive, nu: share },
  'one-class': { nu: share },
  svdd: { nu: share },
});

const solver = variant('type', {
  smo: { maxPasses: limit },
  'platt-smo': { maxPasses: limit },
  linear: {
    loss: oneOf('hinge', 'squared-hinge'),
    penalty: optional(oneOf('l1')),
    method: optional(oneOf('coordinate-descent', 'newton')),
  },
  'gradient-descent': { learningRate: optional(positive), batchSize: limit, start: oneOf('zero', 'random') },
  landmarks: { count: whole(1, Number.MAX_SAFE_INTEGER) },
});

function countOr(other: Schema): Schema {
  return (value, path) => (typeof value === 'number' ? count : other)(value, path);
}

const earlierModel = object({
  coefficients: optional(object({ rows: integers, values: doubles })),
  weights: optional(doubles),
  bias: optional(finite),
});

const fit = object({
  formulation,
  positive: optional(countOr(array(count))),
  classWeights: optional(array(notNegative)),
  heldOut: optional(integers),
  start: optional(countOr(earlierModel)),
  discard: flag,
});

const task = object({
  kernel: kernelSchema,
  solver,
  tolerance: positive,
  maxIterations: limit,
  seed: count,
  history: flag,
  rows: optional(integers),
  fits: array(fit),
});

const parcelSchema = object({
  data: text,
  tasks: array(task, 1),
  deadline: optional(finite),
});
const rowsSchema = object({ x: featuresSchema, y: doubles, weights: optional(doubles) });

export function refusal(what: string): Error {
  return clusterError(`A worker refused a task, for its ${what}. Make sure that only maxmargin writes to this Redis.`);
}

function check(schema: Schema, value: unknown): void {
  parse(schema, value, (path) => refusal(path || 'form'));
}

export function checkParcel(value: unknown): Parcel {
  check(parcelSchema, value);
  return value as Parcel;
}

export function checkRows(value: unknown): Rows {
  check(rowsSchema, value);
  const { x, y, weights } = value as Rows;
  if (y.length !== rowCount(x)) throw refusal('labels');
  if (weights && (weights.length !== y.length || weights.some((weight) => weight < 0))) throw refusal('weights');
  return value as Rows;
}

/** Checks that the tasks suit the rows and each other. */
export function checkJob(job: Job): Job {
  for (const task of job.tasks) {
    if (!suitsRows(task, job)) throw refusal('kernel or solver');
    if (!areRows(task.rows, job) || !task.fits.every((fit, position) => isSound(fit, position, job)))
      throw refusal('row numbers or starts');
  }
  return job;
}

function suitsRows({ kernel, solver }: Task, { x, tasks: [first] }: Job): boolean {
  if (kernel.type === 'custom' || kernel.type !== first.kernel.type || solver.type !== first.solver.type) return false;
  if ((solver.type === 'linear' || solver.type === 'gradient-descent') && kernel.type !== 'linear') return false;
  return isTexts(x)
    ? readsTexts(kernel)
    : !readsTexts(kernel) && (kernel.type !== 'precomputed' || x.rows === x.columns);
}

function areRows(rows: Int32Array | undefined, { y }: Job): boolean {
  return !rows || rows.every((row, at) => row > (rows[at - 1] ?? -1) && row < y.length);
}

function isSound({ heldOut, classWeights, start = {} }: Fit, position: number, job: Job): boolean {
  if (!areRows(heldOut, job) || (classWeights && job.y.some((number) => !(number in classWeights)))) return false;
  if (typeof start === 'number') return start < position;
  const { coefficients, weights } = start;
  if (weights && (isTexts(job.x) || weights.length !== job.x.columns)) return false;
  return areRows(coefficients?.rows, job) && coefficients?.rows.length === coefficients?.values.length;
}
