// Work in parts: each reports its share of the progress, and all stop together.

import { mean } from './statistics.ts';
import { type Control, runSteps, type Steps } from './steps.ts';

type Listener = Control['onProgress'];

/** A listener for the part of the work that runs from `start` to `end`. */
export function partOf(listener: Listener, start: number, end: number): Listener {
  return listener && (({ fraction }) => listener({ fraction: Math.min(end, start + (end - start) * fraction) }));
}

/** A deadline as a time limit, which must be above 0. */
export function secondsLeft(deadline: number | undefined): number | undefined {
  return deadline && Math.max(1e-6, (deadline - Date.now()) / 1000);
}

/** Like `items.map`, but lets the event loop turn between items. */
export function mapInSlices<Item, Result>(
  items: Item[],
  signal: AbortSignal | undefined,
  work: (item: Item, at: number) => Result,
): Promise<Result[]> {
  function* steps(): Steps<Result[]> {
    const results: Result[] = [];
    for (const [at, item] of items.entries()) {
      results.push(work(item, at));
      yield;
    }
    return results;
  }
  return runSteps(steps(), { signal });
}

type Work<Item, Result> = (item: Item, control: Control) => Promise<Result>;

/** Works on one item after another, as equal parts of the progress. */
export async function inTurn<Item, Result>(
  items: Item[],
  { signal, deadline, onProgress }: Control,
  work: Work<Item, Result>,
): Promise<Result[]> {
  const results: Result[] = [];
  for (const [at, item] of items.entries()) {
    const part = partOf(onProgress, at / items.length, (at + 1) / items.length);
    results.push(await work(item, { signal, deadline, onProgress: part }));
  }
  return results;
}

/** Works on all the items at once, as equal parts of the progress. The first failure cancels the rest. */
export async function together<Item, Result>(
  items: Item[],
  { signal: outer, deadline, onProgress }: Control,
  work: Work<Item, Result>,
): Promise<Result[]> {
  const failure = new AbortController();
  const signal = outer ? AbortSignal.any([outer, failure.signal]) : failure.signal;
  const done = items.map(() => 0);
  const running = items.map((item, part) => {
    const report: Listener = (progress) => {
      done[part] = progress.fraction;
      onProgress?.({ ...progress, fraction: mean(done) });
    };
    return work(item, { signal, deadline, onProgress: onProgress && report });
  });
  try {
    return await Promise.all(running);
  } catch (error) {
    failure.abort();
    await Promise.allSettled(running);
    throw error;
  }
}
