import { MaxMarginError } from '../core/errors.ts';

/** A WebAssembly function that handles the items from `from` up to `to`. `thread` picks its scratch memory. */
export type Pass<Args extends number[] = number[]> = (thread: number, from: number, to: number, ...args: Args) => void;

// Positions among the words of page 0. Words that different threads write are a cache line apart.
const BELL = 96;
const UNCLAIMED = 112;
const UNFINISHED = 128;
const FAILED = 144;
const THREADS = 145;
const POSTING = 80 * 8;
const MAIL = 1024;

const SPINS_BEFORE_SLEEP = 30_000;
/** A chunk takes milliseconds, so a helper that is silent for this many one-millisecond waits is dead. */
const PATIENCE = 20_000;

/**
 * Fork and join in shared memory. The owner posts one pass, cut into chunks, and all threads claim chunks until none is
 * left. The owner waits for chunks, never for helpers, so one that is busy or still starting costs nothing.
 */
export class Board {
  private readonly words: Int32Array;
  /** The pass's number, its item count, its chunk size, its argument count and its arguments. */
  private readonly posting: Float64Array;
  private readonly passes: Pass[];

  constructor(words: Int32Array, passes: Pass[]) {
    this.words = words;
    this.posting = new Float64Array(words.buffer, POSTING, 64);
    this.passes = passes;
  }

  run(pass: number, threads: number, count: number, chunk: number, args: number[]): void {
    const { words, posting } = this;
    const chunks = Math.ceil(count / chunk);
    posting[0] = pass;
    posting[1] = count;
    posting[2] = chunk;
    posting[3] = args.length;
    for (let k = 0; k < args.length; k++) posting[4 + k] = args[k];
    words[THREADS] = threads;
    words[UNFINISHED] = chunks;
    Atomics.store(words, UNCLAIMED, chunks);
    this.ring();
    this.drain(0, 0);
    this.join();
    if (Atomics.exchange(words, FAILED, 0)) throw new MaxMarginError('worker', 'A thread failed in a computation.');
  }

  /** Tells a helper that `count` more messages wait in its event loop. */
  addMail(mailbox: number, count: number): void {
    Atomics.add(this.words, MAIL + mailbox, count);
    if (count > 0) this.ring();
  }

  /** A helper's life between messages. `chore` does a little of something else, and says if there is more. */
  serve(thread: number, mailbox: number, chore?: () => boolean): void {
    const { words } = this;
    for (;;) {
      const rung = Atomics.load(words, BELL);
      if (Atomics.load(words, MAIL + mailbox) > 0) return;
      this.drain(thread, mailbox);
      if (chore?.()) continue;
      for (let spin = 0; spin < SPINS_BEFORE_SLEEP && Atomics.load(words, BELL) === rung; spin++);
      Atomics.wait(words, BELL, rung);
    }
  }

  private ring(): void {
    Atomics.add(this.words, BELL, 1);
    Atomics.notify(this.words, BELL);
  }

  private drain(thread: number, mailbox: number): void {
    const { words, posting } = this;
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
        this.passes[posting[0]](thread, from, Math.min(count, from + chunk), ...args);
      } catch {
        Atomics.store(words, FAILED, 1);
      }
      if (Atomics.sub(words, UNFINISHED, 1) === 1) Atomics.notify(words, UNFINISHED);
    }
  }

  private join(): void {
    const { words } = this;
    // A page's main thread may not sleep.
    const maySleep = typeof document === 'undefined';
    for (let waits = 0; waits < PATIENCE; waits++) {
      for (let spin = 0; spin < (maySleep && waits ? 1 : 100_000); spin++) if (!Atomics.load(words, UNFINISHED)) return;
      const left = Atomics.load(words, UNFINISHED);
      if (maySleep && left) Atomics.wait(words, UNFINISHED, left, 1);
    }
    throw new MaxMarginError('worker', 'A thread stopped answering. Run the job again.');
  }
}
