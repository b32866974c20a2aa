import { describe, expect, it } from 'vitest';
import { asPart, awaited, finishSteps, runSteps, untilTimeIsUp } from '../../src/core/steps.ts';
import { currentEngine } from '../../src/engine/engine.ts';
import { ThreadPool } from '../../src/engine/threads/thread-pool.ts';
import { Trace } from '../../src/engine/trace.ts';
import { program } from '../../src/generated/matrix.ts';

const later = (value) => new Promise((resolve) => setTimeout(resolve, 5, value));

describe('steps', () => {
  it('wait for a promise, through those that wrap them, and report only progress', async () => {
    function* work() {
      const first = yield* awaited(later(2));
      yield { fraction: 0.5 };
      return first + (yield* awaited(later(3)));
    }
    const heard = [];
    expect(await runSteps(asPart(untilTimeIsUp(work()), 0, 0.5), { onProgress: (news) => heard.push(news) })).toBe(5);
    expect(heard).toEqual([{ fraction: 0.25 }]);
  });

  it('can catch a rejection', async () => {
    function* work() {
      try {
        yield* awaited(Promise.reject(new Error('lost')));
      } catch ({ message }) {
        return message;
      }
    }
    expect(await runSteps(work())).toBe('lost');
  });

  it('cannot wait where nothing may pause', () => {
    expect(() => finishSteps(awaited(later(1)))).toThrow(/needs runSteps/);
  });

  it('are abandoned and cleaned up when time is up', () => {
    const log = [];
    function* work() {
      try {
        for (let step = 0; step < 9; step++) yield void log.push(step);
      } finally {
        log.push('released');
      }
    }
    expect(finishSteps(untilTimeIsUp(work()), () => log.length === 2)).toBeUndefined();
    expect(log).toEqual([0, 1, 'released']);
  });
});

describe('a pass that is started', () => {
  function setUp() {
    const pool = new ThreadPool(currentEngine(), 2);
    const arena = pool.engine.arena();
    const row = arena.copy(
      Float64Array,
      Array.from({ length: 4096 }, (_, k) => k),
    );
    const [rows, factor] = [arena.copy(Uint32Array, [row.byteOffset]), arena.copy(Float64Array, [2])];
    const { multiplyStored } = pool.engine.load(program);
    const doubled = (how) => {
      const sums = arena.zeros(Float64Array, 4096);
      const args = [0, 8, rows.byteOffset, 1, factor.byteOffset, sums.byteOffset];
      return { sums, finish: pool[how](multiplyStored, 4096, 64, 1e9, ...args) };
    };
    return { doubled, wanted: row.map((value) => 2 * value) };
  }

  it('is done by a helper while the owner does not take part', async () => {
    const { doubled, wanted } = setUp();
    const { sums, finish } = doubled('start');
    await expect.poll(() => sums[4095], { timeout: 20_000 }).toBe(8190);
    finish();
    expect(sums).toEqual(wanted);
  });

  it('lets other passes run or start before it is collected', () => {
    const { doubled, wanted } = setUp();
    const passes = ['start', 'run', 'start', 'start', 'run'].map(doubled);
    for (const { finish } of passes) finish?.();
    for (const { sums } of passes) expect(sums).toEqual(wanted);
  });
});

it('a trace counts calls and items, and closes the entries of abandoned steps', () => {
  const trace = new Trace();
  function* work() {
    trace.count('route', 3);
    yield;
  }
  finishSteps(trace.during('phase', 10, work()));
  finishSteps(untilTimeIsUp(trace.during('phase', 5, work())), () => true);
  const before = structuredClone(trace.entries.get('phase'));
  trace.enter('later', 1);
  trace.leave();
  expect(trace.entries.get('phase')).toEqual({ ...before, calls: 2, items: 15 });
  expect(trace.entries.get('route')).toEqual({ calls: 2, items: 6, milliseconds: 0, parallel: 0 });
});
