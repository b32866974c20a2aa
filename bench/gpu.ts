// Times large dense fits and predictions on each device, and checks their answers. Each is a process of its own, so that
// its time includes the start of the GPU. usage: gpu [--devices cpu,gpu] [--threads N] [--trace] [WORKLOAD...]
import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { parseArgs } from 'node:util';
import { Random } from '../src/core/random.ts';
import { selectRows } from '../src/data/features.ts';
import { Trace } from '../src/engine/trace.ts';
import { type DenseMatrix, type Model, type Runner, train } from '../src/index.ts';
import type { DeviceName } from '../src/kernels/devices.ts';
import { openGpu } from '../src/kernels/gpu/adapter.ts';
import { runLocally } from '../src/solvers/run.ts';
import { traceTable } from './results.ts';
import { dataPath } from './workloads.ts';

interface Shape {
  rows: number;
  columns: number;
  classes?: number;
  /** How far apart the clusters lie. At 0.9 the classes overlap, and at 2 they hardly do. */
  apart?: number;
  task?: 'classify' | 'regress';
  probability?: boolean;
}

const WORKLOADS: Record<string, Shape> = {
  '240k-384': { rows: 240_000, columns: 384 },
  '120k-384': { rows: 120_000, columns: 384 },
  '60k-384': { rows: 60_000, columns: 384 },
  '30k-384': { rows: 30_000, columns: 384 },
  '5k-384': { rows: 5000, columns: 384 },
  '120k-384-easy': { rows: 120_000, columns: 384, apart: 2 },
  '40k-1536': { rows: 40_000, columns: 1536 },
  '200k-50': { rows: 200_000, columns: 50 },
  '60k-768-regression': { rows: 60_000, columns: 768, task: 'regress' },
  '120k-384-6-classes': { rows: 120_000, columns: 384, classes: 6 },
  '60k-384-calibrated': { rows: 60_000, columns: 384, probability: true },
};
const [HIDDEN, CLUSTERS, COST, TEST_ROWS, CHECKED_ROWS] = [12, 24, 4, 30_000, 24];

/** Clusters in a few hidden dimensions, mixed into noisy columns. Each row ends with its cluster and a smooth target. */
function generate({ rows, columns, apart = 0.9 }: Shape): Float32Array {
  const random = new Random(columns);
  const normals = (count: number, size: number) => Float32Array.from({ length: count }, () => size * random.normal());
  const [centres, mixing] = [normals(CLUSTERS * HIDDEN, apart), normals(columns * HIDDEN, 0.2)];
  const noise = normals(2 ** 20, 0.3);
  const table = new Float32Array((rows + TEST_ROWS) * (columns + 2));
  for (let at = 0; at < table.length; ) {
    const cluster = random.below(CLUSTERS);
    const hidden = normals(HIDDEN, 1).map((value, k) => value + centres[cluster * HIDDEN + k]);
    const [first, second] = [random.below(noise.length - columns), random.below(noise.length - columns)];
    for (let column = 0; column < columns; column++) {
      let value = (noise[first + column] + noise[second + column]) * Math.SQRT1_2;
      for (let k = 0; k < HIDDEN; k++) value += mixing[column * HIDDEN + k] * hidden[k];
      table[at++] = value;
    }
    table[at++] = cluster;
    table[at++] = Math.sin(hidden[0]) + 0.2 * hidden[1] * hidden[2] + 0.05 * random.normal();
  }
  return table;
}

function rowsOf(table: Float32Array, shape: Shape, from: number, rows: number): { x: DenseMatrix; y: number[] } {
  const { columns, classes = 2, task } = shape;
  const values = new Float32Array(rows * columns);
  const y = Array.from({ length: rows }, (_, row) => {
    const at = (from + row) * (columns + 2);
    values.set(table.subarray(at, at + columns), row * columns);
    return task === 'regress' ? table[at + columns + 1] : table[at + columns] % classes;
  });
  return { x: { values, rows, columns }, y };
}

/** The largest distance of some free support vectors from their margin or tube, by a plain loop in float64. */
function marginError({ data }: Model, x: DenseMatrix, y: number[], gamma: number): number {
  const { support, bias } = data.functions;
  if (!support) return NaN;
  const { indices, values, offsets } = support.coefficients;
  const { columns, values: all } = x;
  const terms = Array.from({ length: offsets[1] }, (_, k) => ({ row: support.rows[indices[k]], amount: values[k] }));
  const free = terms.filter(({ amount }) => Math.abs(amount) < 0.999 * COST);
  const errors = Array.from({ length: CHECKED_ROWS }, (_, k) => {
    const { row, amount } = free[Math.floor((k * free.length) / CHECKED_ROWS)];
    let sum = bias[0];
    for (const term of terms) {
      let square = 0;
      for (let c = 0; c < columns; c++) square += (all[row * columns + c] - all[term.row * columns + c]) ** 2;
      sum += term.amount * Math.exp(-gamma * square);
    }
    return Math.abs(sum - (data.task === 'regress' ? y[row] - 0.1 * Math.sign(amount) : Math.sign(amount)));
  });
  return Math.max(...errors);
}

async function measure(name: string, path: string, device: DeviceName, threads?: number, trace?: Trace): Promise<void> {
  const shape = WORKLOADS[name];
  const { rows, columns, task = 'classify', probability } = shape;
  const table = new Float32Array(readFileSync(path).buffer);
  const [data, test] = [rowsOf(table, shape, 0, rows), rowsOf(table, shape, rows, TEST_ROWS)];
  const runner: Runner = (job, options) => runLocally(job, options, trace);
  const kernel = { type: 'rbf', gamma: 1 / columns } as const;
  const began = performance.now();
  trace?.enter('options, labels and the model', rows);
  const model = await train(task, data, { kernel, cost: COST, probability, device, threads, runner });
  trace?.leave();
  const fitted = performance.now();
  const labels: unknown[] = await model.predictAsync(test.x, { device, threads });
  const times = [fitted - began, performance.now() - fitted].map((time) => `${(time / 1000).toFixed(2)} s`);
  const some: unknown[] = model.predict(selectRows(test.x, [...Array(200).keys()]));
  const agree = some.every((label, row) => Math.abs(Number(label) - Number(labels[row])) < 2e-3);
  const { objective, converged, notes } = model.training;
  const error = marginError(model, data.x, data.y, kernel.gamma);
  const isRight = converged && agree && error < 1.6e-3;
  const ranOn = model.training.device === 'gpu' ? (await openGpu()).device.adapterInfo.description : 'CPU';
  const cells = [name, device, ranOn, ...times, model.supportRows.length, objective.toPrecision(9)];
  console.log(`| ${[...cells, error.toExponential(1), isRight ? 'right' : 'WRONG'].join(' | ')} |`, ...notes);
  if (trace) console.log(`\n${traceTable(trace.entries)}\n`);
  if (!isRight) process.exitCode = 1;
}

const { values: flags, positionals: names } = parseArgs({
  allowPositionals: true,
  options: {
    devices: { type: 'string', default: 'cpu,gpu' },
    threads: { type: 'string' },
    trace: { type: 'boolean' },
    rows: { type: 'string' },
  },
});
if (flags.rows) {
  const threads = flags.threads ? Number(flags.threads) : undefined;
  await measure(names[0], flags.rows, flags.devices as DeviceName, threads, flags.trace ? new Trace() : undefined);
} else {
  console.log('| Workload | Asked | Ran on | Fit | Predict | Support vectors | Objective | Off the margin | Check |');
  console.log(`${'| --- '.repeat(9)}|`);
  for (const name of names.length > 0 ? names : Object.keys(WORKLOADS)) {
    const { rows, columns, apart = '' } = WORKLOADS[name];
    const path = dataPath(`dense-${rows}-${columns}${apart && `-${apart}`}`, 'f32');
    mkdirSync(dirname(path), { recursive: true });
    if (!existsSync(path)) writeFileSync(path, generate(WORKLOADS[name]));
    const passed = [...(flags.threads ? ['--threads', flags.threads] : []), ...(flags.trace ? ['--trace'] : [])];
    for (const device of flags.devices.split(',').filter(Boolean)) {
      const args = [process.argv[1], name, '--rows', path, '--devices', device, ...passed];
      execFileSync(process.execPath, args, { stdio: 'inherit' });
    }
  }
}
