import { boundaryOf } from '../../src/analysis/comparison/plane.ts';
import type { SolverRun } from '../../src/analysis/results.ts';
import { type ClassifierOptions, type Label, MaxMarginError, trainClassifier } from '../../src/index.ts';
import { CLASSES, FRAME, type Point } from './sketch.ts';

/** A hard setting is shown as it stands after this many seconds. */
const TIME_LIMIT = 15;

export interface Solution extends Pick<SolverRun, 'objective' | 'converged' | 'iterations' | 'history' | 'warnings'> {
  boundary: NonNullable<SolverRun['boundary']>;
  /** For each point. */
  predictions: Label[];
  keepsSupportVectors: boolean;
}

/** The solution, or a sentence on why there is none. */
export async function solve(points: Point[], options: ClassifierOptions): Promise<Solution | string> {
  const data = { x: points.map(({ x, y }) => [x, y]), y: points.map(({ label }) => label) };
  if (new Set(data.y).size < CLASSES.length) return 'Draw some points of each class.';
  try {
    const model = await trainClassifier(data, { ...options, history: true, timeLimit: TIME_LIMIT });
    const { converged, iterations, warnings, fits, history } = model.training;
    return {
      objective: fits?.[0].primal as number,
      converged,
      iterations,
      history: history?.[0] ?? [],
      warnings: [...warnings],
      boundary: boundaryOf(model, { ...FRAME, points }),
      predictions: model.predict(data.x),
      keepsSupportVectors: model.supportVectors !== undefined,
    };
  } catch (error) {
    if (error instanceof MaxMarginError) return error.message;
    throw error;
  }
}
