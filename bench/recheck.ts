// Recomputes a model's objective and KKT gap with the tests' judge, on all cores. This file is also each worker.
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { isMainThread, parentPort, Worker, workerData } from 'node:worker_threads';
import { type Features, loadModel } from 'maxmargin';
import { readDataset } from 'maxmargin/node';
import { formulationOf } from '../src/cli/libsvm/train-flags.ts';
import { judge, kernelSums, type Problem, primalObjective, type Verdict } from '../test/support/kkt.ts';
import { saved } from './saved.ts';
import { dataPath, flagsOf, type Workload } from './workloads.ts';

/** A linear model has no dual solution, and so an objective alone. */
export type Recheck = Pick<Verdict, 'objective'> & Partial<Verdict>;

type Functions = Parameters<typeof judge>[1];

async function sumsOnAllCores(problem: Problem, functions: Functions): Promise<Float64Array> {
  const parts = availableParallelism();
  const shares = Array.from({ length: parts }, async (_, part): Promise<Float64Array> => {
    const worker = new Worker(new URL('./recheck.js', import.meta.url), {
      workerData: [problem, functions, part, parts],
    });
    return (await once(worker, 'message'))[0];
  });
  return (await Promise.all(shares)).reduce((total, share) => total.map((sum, at) => sum + share[at]));
}

/** Training is repeatable, so the same bytes often come again, and their verdict is kept. */
export function recheck(workload: Workload, modelPath: string): Promise<Recheck> {
  const bytes = readFileSync(modelPath);
  const path = dataPath(workload.data, 'train');
  const judgeCode = readFileSync(new URL('./recheck.js', import.meta.url));
  return saved(['verdict', workload.flags, readFileSync(path), judgeCode, bytes], true, async () => {
    const { x, y } = await readDataset(path);
    const { data } = await loadModel(bytes);
    const formulation = workload.suite === 'tune' ? data.formulation : formulationOf(flagsOf(workload));
    const problem: Problem = { x: x as Features, y, formulation };
    if (workload.suite !== 'linear') {
      return judge(problem, data.functions, await sumsOnAllCores(problem, data.functions));
    }
    return { objective: primalObjective({ ...problem, multiclass: 'ovr' }, data.functions, 'squared-hinge') };
  });
}

if (!isMainThread) parentPort?.postMessage(kernelSums(...(workerData as Parameters<typeof kernelSums>)));
