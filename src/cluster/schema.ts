// Workers check all that they are sent, because the solvers index memory by these numbers without looking.
import * as v from 'valibot';
import { doubles, finite, positive, share, whole } from '../core/schemas.ts';
import { isTexts, rowCount } from '../data/features.ts';
import { readsTexts } from '../kernels/kernel.ts';
import { featuresSchema, integers, kernelSchema } from '../model/parts-schema.ts';
import type { Fit, Job, Task } from '../solvers/job.ts';
import { clusterError } from './redis.ts';
import type { Parcel } from './store.ts';

export type Rows = Omit<Job, 'tasks'>;

const count = whole(0, Number.MAX_SAFE_INTEGER);
const limit = v.optional(whole(1, Number.MAX_SAFE_INTEGER));
const notNegative = v.pipe(finite, v.minValue(0));
const flag = v.optional(v.boolean());

const formulation = v.variant('type', [
  v.object({ type: v.literal('c-svc'), cost: v.pipe(v.number(), v.gtValue(0)) }),
  v.object({ type: v.literal('epsilon-svr'), cost: positive, epsilon: notNegative }),
  v.object({ type: v.literal('nu-svr'), cost: positive, nu: share }),
  v.object({ type: v.picklist(['nu-svc', 'one-class', 'svdd']), nu: share }),
]);

const solver = v.variant('type', [
  v.object({ type: v.picklist(['smo', 'platt-smo']), maxPasses: limit }),
  v.object({
    type: v.literal('linear'),
    loss: v.picklist(['hinge', 'squared-hinge']),
    penalty: v.optional(v.literal('l1')),
    method: v.optional(v.picklist(['coordinate-descent', 'newton'])),
  }),
  v.object({
    type: v.literal('gradient-descent'),
    learningRate: v.optional(positive),
    batchSize: limit,
    start: v.picklist(['zero', 'random']),
  }),
  v.object({ type: v.literal('landmarks'), count: v.unwrap(limit) }),
]);

const earlierModel = v.object({
  coefficients: v.optional(v.object({ rows: integers, values: doubles })),
  weights: v.optional(doubles),
  bias: v.optional(finite),
});

const fit = v.object({
  formulation,
  positive: v.optional(v.union([count, v.array(count)])),
  classWeights: v.optional(v.array(notNegative)),
  heldOut: v.optional(integers),
  start: v.optional(v.union([count, earlierModel])),
  discard: flag,
});

const task = v.object({
  kernel: kernelSchema,
  solver,
  tolerance: positive,
  maxIterations: limit,
  seed: count,
  history: flag,
  rows: v.optional(integers),
  fits: v.array(fit),
});

const parcelSchema = v.object({
  data: v.string(),
  tasks: v.pipe(v.array(task), v.nonEmpty()),
  deadline: v.optional(finite),
});
const rowsSchema = v.object({ x: featuresSchema, y: doubles, weights: v.optional(doubles) });

export function refusal(what: string): Error {
  return clusterError(`A worker refused a task, for its ${what}. Make sure that only maxmargin writes to this Redis.`);
}

function check(schema: v.GenericSchema, value: unknown): void {
  const { issues } = v.safeParse(schema, value, { abortEarly: true });
  if (issues) throw refusal(v.getDotPath(issues[0]) ?? 'form');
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
