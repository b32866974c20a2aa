import { partOf } from '../core/progress.ts';
import { mean, share, sum } from '../core/statistics.ts';
import type { DataInput, Dataset, Label } from '../data/dataset.ts';
import { currentEngine } from '../engine/engine.ts';
import { watchPeak } from '../engine/memory/heap.ts';
import type { Classifier } from '../model/classifier.ts';
import { runLocally } from '../solvers/run.ts';
import { checkKernelOption } from '../train/kernel-option.ts';
import type { AnyOptions } from '../train/options.ts';
import { train } from '../train/train.ts';
import { type CompareOptions, chooseEntrants, type Entrant } from './comparison/entrants.ts';
import { boundaryOf, planeOf } from './comparison/plane.ts';
import { Evaluator } from './evaluate.ts';
import type { Comparison, SolverRun } from './results.ts';
import { split } from './split.ts';

export type { CompareOptions };

const REFERENCE_TOLERANCE = 1e-6;

interface Finished {
  model: Classifier;
  predictions: Label[];
  run: Omit<SolverRun, 'distance'>;
}

/**
 * Solves one classification problem with several solvers, on one split of the rows, and measures each.
 *
 * @example
 * const { runs, agreement } = await compareSolvers({ x, y }, { learningRate: [0.001, 0.1] });
 * console.table(runs, ['name', 'seconds', 'distance', 'testAccuracy']);
 */
export async function compareSolvers(data: DataInput, options: CompareOptions = {}): Promise<Comparison> {
  const { problem, entrants, notes } = chooseEntrants(options);
  const parts = split(data, {
    test: options.test,
    seed: options.seed,
    precomputed: checkKernelOption(problem.kernel).type === 'precomputed',
  });
  const progressOf = (turn: number) =>
    partOf(options.onProgress, turn / (entrants.length + 1), (turn + 1) / (entrants.length + 1));
  // The reference goes first, so that no solver is charged with starting the engine and its threads.
  const reference = await trainHere(parts.train, {
    ...problem,
    tolerance: REFERENCE_TOLERANCE,
    onProgress: progressOf(0),
  });
  const finished: Finished[] = [];
  for (const [turn, { name, options }] of entrants.entries()) {
    finished.push(await measure({ name, options: { ...options, onProgress: progressOf(turn + 1) } }, parts));
  }
  const rivals = reference.training.converged ? [] : finished.map(({ run }) => run.objective);
  const optimum = Math.min(primalOf(reference), ...rivals);
  const shown = planeOf(reference, parts.train);
  const rough = 'The reference fit did not converge, so the optimum is only the least objective that was found.';
  return {
    kernel: reference.kernel,
    cost: options.cost ?? 1,
    classes: [...reference.classes],
    trainRows: parts.trainRows.length,
    testRows: parts.testRows.length,
    features: reference.data.features,
    optimum,
    runs: finished.map(({ model, run }) => ({
      ...run,
      distance: share(Math.abs(run.objective - optimum), optimum),
      boundary: shown && boundaryOf(model, shown.plane, shown.rows),
    })),
    agreement: finished.map((a) =>
      finished.map((b) => mean(a.predictions.map((label, row) => Number(label === b.predictions[row])))),
    ),
    plane: shown?.plane,
    notes: [...reference.training.notes, ...notes, ...(reference.training.converged ? [] : [rough])],
  };
}

/** On this thread's engine, whose memory can be watched. */
function trainHere(rows: Dataset, options: AnyOptions): Promise<Classifier> {
  return train('classify', rows, { ...options, runner: runLocally }) as Promise<Classifier>;
}

/** A hard margin has no loss, and its primal optimum is its dual's with the sign turned. */
function primalOf({ training: { fits = [] } }: Classifier): number {
  return sum(fits.map(({ primal, objective }) => (Number.isFinite(primal) ? (primal as number) : Math.abs(objective))));
}

async function measure({ name, options }: Entrant, parts: { train: Dataset; test: Dataset }): Promise<Finished> {
  const peakSince = watchPeak(currentEngine().heap);
  const model = await trainHere(parts.train, options);
  const peakMemory = peakSince();
  const running = { signal: options.signal, threads: options.threads };
  const accuracyOn = async (rows: Dataset) => (await new Evaluator(model).addAsync(rows, running)).result().accuracy;
  const { seconds, iterations, converged, history = [], warnings } = model.training;
  const run = {
    name,
    solver: options.solver,
    learningRate: options.learningRate,
    seconds,
    peakMemory,
    iterations,
    objective: primalOf(model),
    converged,
    trainAccuracy: await accuracyOn(parts.train),
    testAccuracy: await accuracyOn(parts.test),
    supportVectors: model.data.functions.support?.rows.length,
    history: history[0] ?? [],
    warnings: [...warnings],
  };
  return { model, run, predictions: await model.predictAsync(parts.test.x, running) };
}
