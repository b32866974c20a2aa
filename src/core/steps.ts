import { MaxMarginError } from './errors.ts';

export interface Progress {
  /** An estimate of the share of the work that is done, from 0 to 1. It never falls. */
  fraction: number;
  /** How far the solver is from its stopping rule, in the units of the tolerance. */
  gap?: number;
  /** Platt's SMO: the pass that just ended. */
  pass?: { kind: 'all' | 'non-bound'; changed: number };
}

/**
 * Long work, written as a generator that yields at least every few tens of milliseconds.
 * Each `yield` answers whether time is up: the work should then return the best that it has, at once.
 * Cancelling ends it at the `yield`, so hold resources in `try … finally`. It waits for a promise with `awaited`.
 */
export type Steps<Result> = Generator<Progress | Promise<unknown> | undefined, Result, boolean>;

export interface Control {
  signal?: AbortSignal;
  /** When time is up, in the milliseconds of `Date.now()`, which all threads share. */
  deadline?: number;
  onProgress?: (progress: Progress) => void;
}

const SLICE_MS = 25;

export function throwIfAborted(signal: AbortSignal | undefined): void {
  if (signal?.aborted) throw new MaxMarginError('aborted', 'The work was cancelled.', { cause: signal.reason });
}

export function isPast(deadline: number | undefined): boolean {
  return deadline !== undefined && Date.now() >= deadline;
}

/** A whole turn of the event loop. A microtask would let no timer or signal through. */
export function nextTurn(): Promise<void> {
  return new Promise((resolve) => {
    if (typeof setImmediate === 'function') return void setImmediate(resolve);
    const { port1, port2 } = new MessageChannel();
    port1.onmessage = () => resolve(port1.close());
    port2.postMessage(0);
  });
}

// Shared by all runs, so that a chain of short ones lets the event loop turn too.
let sliceStart = 0;

/** Runs the work on this thread, in slices between which the event loop turns. */
export async function runSteps<Result>(steps: Steps<Result>, control: Control = {}): Promise<Result> {
  let turned = sliceStart;
  try {
    for (;;) {
      if (performance.now() - turned > SLICE_MS) {
        await nextTurn();
        turned = sliceStart = performance.now();
      }
      throwIfAborted(control.signal);
      const step = steps.next(isPast(control.deadline));
      if (step.done) return step.value;
      if (step.value instanceof Promise) await step.value;
      else if (step.value) control.onProgress?.(step.value);
    }
  } finally {
    steps.return(undefined as never);
  }
}

/** Runs work that never waits to its end, without a pause. `isLate` answers each `yield`. */
export function finishSteps<Result>(steps: Steps<Result>, isLate?: () => boolean): Result {
  try {
    for (;;) {
      const step = steps.next(isLate?.() ?? false);
      if (step.done) return step.value;
      if (step.value instanceof Promise) throw new Error('It needs runSteps.');
    }
  } catch (error) {
    steps.return(undefined as never);
    throw error;
  }
}

/** `await`, inside steps. */
export function* awaited<Value>(promise: Promise<Value>): Steps<Value> {
  let outcome: PromiseSettledResult<Value> | undefined;
  const settled = Promise.allSettled([promise]).then(([result]) => (outcome = result));
  while (!outcome) yield settled;
  if (outcome.status === 'rejected') throw outcome.reason;
  return outcome.value;
}

/** Passes the work's progress through a function. */
export function* watched<Result>(steps: Steps<Result>, report: (progress: Progress) => Progress): Steps<Result> {
  try {
    for (let step = steps.next(false); ; ) {
      if (step.done) return step.value;
      step = steps.next(yield step.value instanceof Promise ? step.value : step.value && report(step.value));
    }
  } finally {
    steps.return(undefined as never);
  }
}

/** Reports the work's progress as the part of a larger job that runs from `start` to `end`. */
export function asPart<Result>(steps: Steps<Result>, start: number, end: number): Steps<Result> {
  if (start === 0 && end === 1) return steps;
  return watched(steps, (progress) => ({ ...progress, fraction: start + (end - start) * progress.fraction }));
}

/** Abandons the work when time is up, as if it were cancelled, and then gives undefined. So the work need not ask. */
export function* untilTimeIsUp<Result>(steps: Steps<Result>): Steps<Result | undefined> {
  try {
    for (;;) {
      const step = steps.next(false);
      if (step.done) return step.value;
      if (yield step.value) return undefined;
    }
  } finally {
    steps.return(undefined as never);
  }
}
