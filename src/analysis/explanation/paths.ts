import { runSteps } from '../../core/steps.ts';
import { type Features, isTexts } from '../../data/features.ts';
import { currentEngine } from '../../engine/engine.ts';
import { ThreadPool } from '../../engine/threads/thread-pool.ts';
import type { PredictOptions } from '../../model/model.ts';
import type { AnyModel } from '../evaluate.ts';
import type { PathDecider } from './edits.ts';
import { hasRunningSums, RunningSums } from './running-sums.ts';
import { byWholeRows } from './whole-rows.ts';

/** Gives the work the fastest way to follow paths between the rows of x. */
export async function withPathDecider(
  model: AnyModel,
  x: Features,
  running: PredictOptions,
  work: (decide: PathDecider) => Promise<void>,
): Promise<void> {
  if (isTexts(x) || !hasRunningSums(model.data)) return work(byWholeRows(model, x, running));
  const pool = new ThreadPool(currentEngine(), running.threads);
  const arena = pool.engine.arena();
  try {
    const sums = new RunningSums(model.data, x, pool, running.signal);
    await runSteps(sums.open(arena), running);
    await work((paths, accumulates) => sums.decide(paths, accumulates));
  } finally {
    arena.release();
  }
}
