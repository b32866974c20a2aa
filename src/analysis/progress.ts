import type { Control } from '../core/steps.ts';

export type Listener = Control['onProgress'];

/** A listener for the part of the work that runs from `start` to `end`. */
export function partOf(listener: Listener, start: number, end: number): Listener {
  return listener && (({ fraction }) => listener({ fraction: start + (end - start) * fraction }));
}

/** A listener for each of several equal parts that are under way at once. */
export function sharesOf(listener: Listener, count: number): Listener[] {
  const done = new Array<number>(count).fill(0);
  return done.map(
    (_, part) =>
      listener &&
      (({ fraction }) => {
        done[part] = Math.max(done[part], fraction);
        listener({ fraction: done.reduce((total, share) => total + share) / count });
      }),
  );
}
