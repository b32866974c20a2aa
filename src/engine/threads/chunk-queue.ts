// Fork and join in shared memory. The owner posts one pass, cut into chunks, and all threads claim chunks until none is
// left. The owner waits for chunks, never for helpers, so one that is busy or still starting costs nothing.
import { MaxMarginError } from '../../core/errors.ts';

/** A WebAssembly function that handles the items from `from` up to `to`. `thread` picks its scratch memory. */
export type Pass<Args extends number[] = number[]> = (thread: number, from: number, to: number, ...args: Args) => void;

// Positions among the words of page 0. Words that different threads write are a cache line apart.
const BELL = 96;
const UNCLAIMED = 112;
const UNFINISHED = 128;
const FAILED = 144;
const THREADS = 145;
const POSTING = 160;
const MAIL = 1024;

const SPINS_BEFORE_SLEEP = 30_000;
/** A chunk takes milliseconds, so a helper that is silent for this many one-millisecond waits is dead. */
const PATIENCE = 20_000;

export interface ChunkQueue {
  words: Int32Array;
  /** The pass's number, its item count, its chunk size, its argument count and its arguments. */
  posting: Float64Array;
  passes: Pass[];
  /** On the owner, the arguments of the pass that is posted and not yet collected. */
  posted?: number[];
}

export function openQueue({ memory: { buffer }, passes }: { memory: WebAssembly.Memory; passes: Pass[] }): ChunkQueue {
  return { words: new Int32Array(buffer, 0, 16384), posting: new Float64Array(buffer, 4 * POSTING, 64), passes };
}

/** The owner's side: hands a pass to the helpers, and returns at once. There can be one at a time. */
export function post(
  queue: ChunkQueue,
  pass: Pass,
  threads: number,
  count: number,
  chunk: number,
  args: number[],
): void {
  const { words, posting } = queue;
  const chunks = Math.ceil(count / chunk);
  collect(queue);
  queue.posted = args;
  posting.set([queue.passes.indexOf(pass), count, chunk, args.length]);
  posting.set(args, 4);
  words[THREADS] = threads;
  words[UNFINISHED] = chunks;
  Atomics.store(words, UNCLAIMED, chunks);
  ring(words);
}

/** The owner takes the chunks that are left of the posted pass, and returns when all are done. */
export function collect(queue: ChunkQueue): void {
  if (!queue.posted) return;
  queue.posted = undefined;
  drain(queue, 0, 0);
  join(queue.words);
  if (Atomics.exchange(queue.words, FAILED, 0)) throw new MaxMarginError('worker', 'A thread failed in a computation.');
}

/** Tells a helper that one more message waits in its event loop. */
export function announceMail({ words }: ChunkQueue, mailbox: number): void {
  Atomics.add(words, MAIL + mailbox, 1);
  ring(words);
}

/** A helper's life from one message to the next. `chore` does a little of something else, and says if there is more. */
export function serve(queue: ChunkQueue, thread: number, mailbox: number, chore?: () => boolean): void {
  const { words } = queue;
  Atomics.sub(words, MAIL + mailbox, 1);
  for (;;) {
    const rung = Atomics.load(words, BELL);
    if (Atomics.load(words, MAIL + mailbox) > 0) return;
    drain(queue, thread, mailbox);
    if (!chore?.() && stays(words, BELL, rung, SPINS_BEFORE_SLEEP)) Atomics.wait(words, BELL, rung);
  }
}

function ring(words: Int32Array): void {
  Atomics.add(words, BELL, 1);
  Atomics.notify(words, BELL);
}

/** Whether a word keeps its value while it is read that many times. */
function stays(words: Int32Array, at: number, value: number, spins: number): boolean {
  while (spins-- > 0) if (Atomics.load(words, at) !== value) return false;
  return true;
}

function drain({ words, posting, passes }: ChunkQueue, thread: number, mailbox: number): void {
  for (;;) {
    const left = Atomics.load(words, UNCLAIMED);
    if (left === 0 || thread >= words[THREADS] || Atomics.load(words, MAIL + mailbox) > 0) return;
    if (Atomics.compareExchange(words, UNCLAIMED, left, left - 1) !== left) continue;
    // The posting cannot change while this chunk is unfinished.
    const count = posting[1];
    const chunk = posting[2];
    const from = (Math.ceil(count / chunk) - left) * chunk;
    const args: number[] = [];
    for (let k = 0; k < posting[3]; k++) args.push(posting[4 + k]);
    try {
      passes[posting[0]](thread, from, Math.min(count, from + chunk), ...args);
    } catch {
      Atomics.store(words, FAILED, 1);
    }
    if (Atomics.sub(words, UNFINISHED, 1) === 1) Atomics.notify(words, UNFINISHED);
  }
}

function join(words: Int32Array): void {
  // A page's main thread may not sleep.
  const maySleep = typeof document === 'undefined';
  for (let waits = 0; waits < PATIENCE; waits++) {
    const left = Atomics.load(words, UNFINISHED);
    if (left === 0) return;
    if (stays(words, UNFINISHED, left, maySleep && waits > 8 ? 1 : 100_000) && maySleep)
      Atomics.wait(words, UNFINISHED, left, 1);
  }
  throw new MaxMarginError('worker', 'A thread stopped answering. Run the job again.');
}
