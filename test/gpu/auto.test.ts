import { afterEach, expect, it, vi } from 'vitest';
import { trainClassifier } from '../../src/index.ts';
import * as adapter from '../../src/kernels/gpu/adapter.ts';
import { makeRows } from '../support/problems.ts';

afterEach(() => vi.restoreAllMocks());

const { x, labels: y } = makeRows(1, 300, 40);

it('the default device is the CPU, and no GPU is asked for', async () => {
  const open = vi.spyOn(adapter, 'openGpu');
  const model = await trainClassifier({ x, y });
  expect(model.training.device).toBe('cpu');
  expect(model.toBytes()).toEqual((await trainClassifier({ x, y }, { device: 'cpu' })).toBytes());
  expect(open).not.toHaveBeenCalled();
});

it('a long fit mentions the package once, and saves the same bytes', async () => {
  vi.spyOn(adapter, 'lacksPackage').mockReturnValue(true);
  const quick = await trainClassifier({ x, y });
  let now = 0;
  vi.spyOn(performance, 'now').mockImplementation(() => (now += 11_000));
  const models = [quick];
  for (const device of ['cpu', 'auto', 'auto']) models.push(await trainClassifier({ x, y }, { device }));
  expect(models.map(({ training }) => training.notes)).toEqual([
    [],
    [],
    [expect.stringContaining('npm install webgpu')],
    [],
  ]);
  expect(models[2].toBytes()).toEqual(quick.toBytes());
});

it('maxmargin/predict says where the GPU is to be had', async () => {
  const bytes = (await trainClassifier({ x, y })).toBytes();
  vi.resetModules();
  const { loadModel } = await import('../../src/predict.ts');
  await expect((await loadModel(bytes)).predictAsync(x, { device: 'gpu' })).rejects.toThrow("from 'maxmargin'");
});
