// Prints where one workload's fit spends its time. It runs the sources, since the package does not export its trace.
// usage: trace WORKLOAD_JSON [THREADS]

import type * as Library from 'maxmargin';
import { Trace } from '../src/engine/trace.ts';
import * as sources from '../src/index.ts';
import { readDataset } from '../src/node.ts';
import { runLocally } from '../src/solvers/run.ts';
import { fitModel } from './fit.ts';
import { traceTable } from './results.ts';
import { dataPath, type Workload } from './workloads.ts';

const [json, threads] = process.argv.slice(2);
const workload: Workload = JSON.parse(json);
const data = await readDataset(dataPath(workload.data, 'train'));
const trace = new Trace();
const runner: Library.Runner = (job, options) => runLocally(job, options, trace);
trace.enter('options, labels and the model', data.y.length);
// The two have the same types, but for their private fields.
await fitModel(sources as unknown as typeof Library, workload, data, {
  threads: threads ? Number(threads) : undefined,
  runner,
});
trace.leave();
console.log(`### ${workload.name}\n\n${traceTable(trace.entries)}\n`);
