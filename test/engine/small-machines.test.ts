import fs from 'node:fs';
import os from 'node:os';
import { afterEach, expect, it, vi } from 'vitest';
import { currentEngine, retireEngine } from '../../src/engine/engine.ts';
import { coreCount } from '../../src/engine/threads/thread.ts';
import { ThreadPool } from '../../src/engine/threads/thread-pool.ts';
import { generateSamples, trainClassifier } from '../../src/index.ts';
import { defaultMemory } from '../../src/solvers/job.ts';

afterEach(() => void vi.restoreAllMocks());

function refuseAbove(pages) {
  const { Memory } = WebAssembly;
  retireEngine(currentEngine());
  // biome-ignore lint/complexity/useArrowFunction: it stands for a constructor
  vi.spyOn(WebAssembly, 'Memory').mockImplementation(function (limits) {
    if (limits.maximum > pages) throw new RangeError('Out of memory');
    return new Memory(limits);
  });
}

it('uses no more threads than there are cores', () => {
  expect(new ThreadPool(currentEngine(), 1000).threads).toBe(coreCount());
});

it.each([
  ['150000 100000\n', 2],
  ['max 100000\n', 64],
])('counts the cores that a quota of %j leaves', (quota, cores) => {
  vi.spyOn(os, 'availableParallelism').mockReturnValue(64);
  vi.spyOn(fs, 'readFileSync').mockReturnValue(quota);
  expect(coreCount()).toBe(cores);
});

it("spends a quarter of a container's memory at most", () => {
  vi.spyOn(process, 'constrainedMemory')
    .mockReturnValueOnce(2 ** 29)
    .mockReturnValueOnce(0);
  expect([defaultMemory(), defaultMemory()]).toEqual([2 ** 27, 2 ** 30]);
});

it('trains the same model in a smaller memory when 4 GiB are refused, and says so when all are', async () => {
  const fit = async () => (await trainClassifier(generateSamples('moons'))).toBytes();
  const wanted = await fit();
  refuseAbove(8192);
  expect(await fit()).toEqual(wanted);
  refuseAbove(0);
  await expect(fit()).rejects.toThrow(/--disable-wasm-trap-handler/);
});
