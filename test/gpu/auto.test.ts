// The default choice of device. The GPU's start is made out to be free, so that small jobs can stand for large ones.
import { afterEach, describe, expect, it, vi } from 'vitest';
import { trainClassifier } from '../../src/index.ts';
import * as adapter from '../../src/kernels/gpu/adapter.ts';
import { GpuDevice } from '../../src/kernels/gpu/device.ts';
import { swiftshader, useGpu } from '../support/gpu.ts';
import { makeRows } from '../support/problems.ts';

const start = vi.hoisted(() => ({ isFree: false }));
vi.mock('../../src/engine/costs.ts', async (original) => {
  const costs = await original();
  return {
    ...costs,
    GPU: { ...costs.GPU, supportVectorNs: 0 },
    gpuStartNanoseconds: (values) => (start.isFree ? 0 : costs.gpuStartNanoseconds(values)),
  };
});
afterEach(() => {
  start.isFree = false;
  vi.restoreAllMocks();
});

const { x, labels: y } = makeRows(1, 600, 20);
const deviceOf = async (options = {}) => (await trainClassifier({ x, y }, options)).training.device;

describe.skipIf(!swiftshader)("device: 'auto'", () => {
  it('does not even ask for a GPU for a small fit', async () => {
    const gpu = await useGpu({ isHardware: true });
    expect(await deviceOf()).toBe('cpu');
    expect(gpu.requests).toBe(0);
  });

  it.each([
    ['fast hardware', 'gpu', true, 1e-4],
    ['slow hardware', 'cpu', true, 1e4],
    ['a software adapter', 'cpu', false, 1e-4],
  ])('with %s takes the %s', async (_, device, isHardware, nanoseconds) => {
    start.isFree = true;
    const gpu = await useGpu({ isHardware });
    const measure = GpuDevice.prototype.timeOneValue;
    vi.spyOn(GpuDevice.prototype, 'timeOneValue').mockImplementation(function* (kernel) {
      expect(yield* measure.call(this, kernel)).toBeLessThan(Infinity);
      return nanoseconds;
    });
    const onCpu = await trainClassifier({ x, y }, { device: 'cpu' });
    expect(gpu.requests).toBe(0);
    const model = await trainClassifier({ x, y });
    expect([model.training.device, gpu.requests]).toEqual([device, 1]);
    // Choosing leaves no trace in the model.
    const asked = device === 'cpu' ? onCpu : await trainClassifier({ x, y }, { device });
    expect(model.toBytes()).toEqual(asked.toBytes());
  });

  it('mentions the package once, after a long fit, and saves the same bytes', async () => {
    start.isFree = true;
    vi.spyOn(adapter, 'lacksPackage').mockReturnValue(true);
    const quick = await trainClassifier({ x, y });
    let now = 0;
    vi.spyOn(performance, 'now').mockImplementation(() => (now += 6000));
    const [first, second] = [await trainClassifier({ x, y }), await trainClassifier({ x, y })];
    expect([quick, first, second].map(({ training }) => training.notes)).toEqual([
      [],
      [expect.stringContaining('npm install webgpu')],
      [],
    ]);
    expect(first.toBytes()).toEqual(quick.toBytes());
  });
});

it('maxmargin/predict says where the GPU is to be had', async () => {
  const bytes = (await trainClassifier({ x, y })).toBytes();
  vi.resetModules();
  const { loadModel } = await import('../../src/predict.ts');
  await expect((await loadModel(bytes)).predictAsync(x, { device: 'gpu' })).rejects.toThrow("from 'maxmargin'");
});
