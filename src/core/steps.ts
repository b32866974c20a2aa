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
 * Cancelling throws at the `yield`, so hold resources in `try … finally`.
 */
export type Steps<Result> = Generator<Progress | undefined, Result, boolean>;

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
      if (step.value) control.onProgress?.(step.value);
    }
  } finally {
    steps.return(undefined as never);
  }
}

/** Runs the work to its end without a pause. */
export function finishSteps<Result>(steps: Steps<Result>): Result {
  for (;;) {
    const step = steps.next(false);
    if (step.done) return step.value;
  }
}

/** Passes the work's progress through a function. */
export function* watched<Result>(steps: Steps<Result>, report: (progress: Progress) => Progress): Steps<Result> {
  try {
    for (let step = steps.next(false); ; step = steps.next(yield step.value && report(step.value))) {
      if (step.done) return step.value;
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

/** Work that is of no use unfinished: it can be cancelled, but is never told that time is up. */
export function* untimed<Result>(steps: Steps<Result>): Steps<Result> {
  try {
    for (;;) {
      const step = steps.next(false);
      if (step.done) return step.value;
      yield step.value;
    }
  } finally {
    steps.return(undefined as never);
  }
}
