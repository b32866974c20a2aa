// Times the built package on one workload. It is a process of its own, so that the fit is cold and the peak its own.
// usage: measure WORKLOAD_JSON FOLDER [THREADS]    Prints a Measurement, and leaves the model in the folder.

import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import * as library from 'maxmargin';
import { type Dataset, exportModel, type Model, type SparseMatrix } from 'maxmargin';
import { readDataset } from 'maxmargin/node';
import { taskOf } from '../src/cli/libsvm/train-flags.ts';
import { selectRows } from '../src/data/features.ts';
import { fitModel } from './fit.ts';
import { dataPath, flagsOf, type Workload } from './workloads.ts';

/** Times are in seconds. */
export interface Measurement {
  fit: number;
  predict: number;
  predictOne: number;
  /** Of the whole process, up to the end of the fit. */
  peakBytes: number;
  testRows: number;
  /** Accuracy, mean squared error or the share of inliers, on the test file. */
  score: number;
  converged: boolean;
}

const [json, folder, threadsText] = process.argv.slice(2);
const workload: Workload = JSON.parse(json);
const threads = threadsText ? Number(threadsText) : undefined;
const flags = flagsOf(workload);

/** The peers' rule: the best of five runs of something quick, or else its one run. */
async function timed<T>(action: () => Promise<T> | T, most = 5): Promise<[seconds: number, result: T]> {
  const times: number[] = [];
  for (;;) {
    const start = performance.now();
    const result = await action();
    times.push((performance.now() - start) / 1000);
    if (times.length === most || times.reduce((sum, time) => sum + time) >= 0.5) return [Math.min(...times), result];
  }
}

function scoreOf(predictions: number[], { y }: Dataset): number {
  const terms = {
    classify: (predicted: number, row: number) => Number(predicted === y[row]),
    regress: (predicted: number, row: number) => (predicted - Number(y[row])) ** 2,
    'one-class': (predicted: number) => Number(predicted === 1),
  };
  return (
    predictions.map(terms[taskOf(flags) as keyof typeof terms]).reduce((sum, term) => sum + term) / predictions.length
  );
}

/** The mean time of `predictOne` on test rows, given as a caller would: as an array, or sparse when it is very wide. */
async function timeOneRow(model: Model, x: SparseMatrix): Promise<number> {
  const { features } = model.data;
  const calls = Array.from({ length: Math.min(x.rows, 200) }, (_, at) => {
    const row = selectRows(x, [at]);
    if (features > 5000) return () => model.predict(row);
    const dense = new Array<number>(features).fill(0);
    for (const [k, column] of row.indices.entries()) if (column < features) dense[column] = row.values[k];
    return () => model.predictOne(dense);
  });
  calls[0]();
  const [seconds] = await timed(() => calls.map((call) => call()));
  return seconds / calls.length;
}

const data = await readDataset(dataPath(workload.data, 'train'));
// Small fits are timed warm: the peers' code is compiled ahead of time, and ours while it runs.
for (const start = performance.now(); workload.suite === 'small' && performance.now() - start < 500; )
  await fitModel(library, workload, data, { threads });
const [fit, model] = await timed(
  () => fitModel(library, workload, data, { threads }),
  workload.suite === 'small' ? 5 : 1,
);
const peakBytes = 1024 * process.resourceUsage().maxRSS;

const test = await readDataset(dataPath(workload.data, 'test'));
const [predict, predictions] = await timed<unknown[]>(() => model.predictAsync(test.x, { threads }));
const predictOne = await timeOneRow(model, test.x as SparseMatrix);

writeFileSync(join(folder, 'model'), model.toBytes());
if (model.data.functions.support) writeFileSync(join(folder, 'libsvm'), (await exportModel(model, 'libsvm')).bytes);
const score = scoreOf(predictions as number[], test);
const { converged } = model.training;
const measurement: Measurement = { fit, predict, predictOne, peakBytes, testRows: test.y.length, score, converged };
console.log(JSON.stringify(measurement));
