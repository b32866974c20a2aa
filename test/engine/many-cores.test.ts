import { beforeEach, expect, it, vi } from 'vitest';
import { WORTH_STARTING_NS } from '../../src/engine/costs.ts';
import { currentEngine } from '../../src/engine/engine.ts';
import { ThreadPool } from '../../src/engine/threads/thread-pool.ts';
import { workersOf } from '../../src/engine/threads/workers.ts';
import { generateSamples, trainClassifier } from '../../src/index.ts';
import { backendOf } from '../../src/solvers/backends.ts';
import { makeRows } from '../support/problems.ts';

vi.mock('../../src/engine/threads/thread.ts', async (original) => ({ ...(await original()), coreCount: () => 64 }));

const workers = workersOf(currentEngine());
beforeEach(() => workers.stop());

it('starts a helper for each share of the work that pays for one, up to the threads asked for', () => {
  const after = (shares, threads?) => {
    new ThreadPool(currentEngine(), threads).expect(shares * WORTH_STARTING_NS);
    return workers.size;
  };
  expect([after(0.9), after(1), after(2.5), after(1000, 4)]).toEqual([0, 1, 2, 3]);
});

it('a fit of a tenth of a second on 64 cores starts a few threads, and gives the model of one', async () => {
  const data = generateSamples('moons', { rows: 12_000, noise: 0.3 });
  const model = await trainClassifier(data);
  expect(workers.size).toBeGreaterThan(0);
  expect(workers.size).toBeLessThan(12);
  expect(model.toBytes()).toEqual((await trainClassifier(data, { threads: 1 })).toBytes());
});

it('starts more threads while tasks that seemed brief are still waiting', async () => {
  const { x, labels: y } = makeRows(1, 1200, 3, 8);
  vi.spyOn(backendOf({ type: 'smo' }), 'nanoseconds').mockReturnValue((1.5 * WORTH_STARTING_NS) / 28);
  const sizes = [];
  vi.spyOn(globalThis, 'setInterval').mockImplementationOnce((later) => {
    sizes.push(workers.size);
    later();
    sizes.push(workers.size);
  });
  const model = await trainClassifier({ x, y });
  expect(sizes).toEqual([1, 3]);
  expect(model.toBytes()).toEqual((await trainClassifier({ x, y }, { threads: 1 })).toBytes());
});
