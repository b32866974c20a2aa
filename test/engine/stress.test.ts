import { describe, expect, it } from 'vitest';
import { Random } from '../../src/core/random.ts';
import { currentEngine } from '../../src/engine/engine.ts';
import { Heap, PAGE } from '../../src/engine/memory/heap.ts';
import { workersOf } from '../../src/engine/threads/workers.ts';
import { generateSamples, trainClassifier } from '../../src/index.ts';

const small = generateSamples('moons', { rows: 200, noise: 0.3 });
const two = generateSamples('circles', { rows: 6000, features: 8, noise: 0.4 });
const many = { x: two.x, y: two.y.map((label, row) => label + 2 * (row % 7 < 3) + 4 * (row % 11 < 5)) };
const endless = generateSamples('circles', { rows: 150_000, features: 30, noise: 0.5 });
const objectiveOf = async (data, options) =>
  (await trainClassifier(data, { threads: 2, ...options })).training.objective;

describe('the heap', () => {
  it('hands out pages that never overlap, and takes them all back', () => {
    const heap = new Heap();
    const random = new Random(1);
    const first = heap.allocate(1);
    heap.free(first, 1);
    const held = [];
    for (let step = 0; step < 500; step++) {
      if (held.length > 0 && random.below(3) === 0) heap.free(...held.splice(random.below(held.length), 1)[0]);
      const pages = 1 + random.below(40);
      const start = heap.allocate(pages);
      expect(held.filter(([other, size]) => start < other + size * PAGE && other < start + pages * PAGE)).toEqual([]);
      held.push([start, pages]);
    }
    for (const [start, pages] of held) heap.free(start, pages);
    expect(heap.allocate(5000)).toBe(first);
  });

  it('refuses more than WebAssembly holds', () => {
    expect(() => new Heap().allocate(70_000)).toThrow(/too large for memory/);
  });
});

describe('the engine', () => {
  it('does not grow over a thousand fits and predictions', async () => {
    const round = async () => {
      for (let k = 0; k < 500; k++) (await trainClassifier(small)).predictOne([0, 0]);
      return currentEngine().heap.memory.buffer.byteLength;
    };
    expect(await round()).toBe(await round());
  });

  it('gives fits that run at once the results that they have alone', async () => {
    const jobs = [two, many, small, many, two];
    const alone = [];
    for (const data of jobs) alone.push(await objectiveOf(data));
    expect(await Promise.all(jobs.map((data) => objectiveOf(data)))).toEqual(alone);
  });

  it.each([
    ['two classes', two],
    ['many classes', many],
  ])('trains %s as before after being cancelled at any moment', async (_, data) => {
    const wanted = await objectiveOf(data);
    const random = new Random(2);
    for (let k = 0; k < 8; k++) {
      const outcome = await objectiveOf(data, { signal: AbortSignal.timeout(random.below(120)) }).catch(
        ({ code }) => code,
      );
      expect([wanted, 'aborted']).toContain(outcome);
    }
    expect(await objectiveOf(data)).toBe(wanted);
  });

  it('lets timers run during a long fit, and returns a usable model at the time limit', async () => {
    let ticks = 0;
    const timer = setInterval(() => ticks++, 1);
    const model = await trainClassifier(endless, { timeLimit: 0.6 });
    clearInterval(timer);
    expect(ticks).toBeGreaterThan(3);
    expect(model.training.converged).toBe(false);
    expect(Number.isFinite(model.decide([Array(30).fill(0)])[0])).toBe(true);
  });

  it.each([
    ['two classes', endless],
    ['many classes', { ...endless, y: endless.y.map((_, row) => row % 6) }],
  ])('reports a worker that dies while it trains %s, and then starts afresh', async (_, data) => {
    const wanted = await objectiveOf(two);
    const workers = workersOf(currentEngine());
    setTimeout(() => workers.helpers[0].thread.stop(), 300);
    await expect(objectiveOf(data)).rejects.toMatchObject({ code: 'worker' });
    expect(await objectiveOf(two)).toBe(wanted);
  });
});
