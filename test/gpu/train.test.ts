// Fits and predictions on a software GPU, judged by float64 code that shares nothing with the solver.
import { describe, expect, it, vi } from 'vitest';
import { Trace } from '../../src/engine/trace.ts';
import { crossValidate, loadModel, train, trainClassifier } from '../../src/index.ts';
import { runLocally } from '../../src/solvers/run.ts';
import { onCall, useGpu, webgpu } from '../support/gpu.ts';
import { judge } from '../support/kkt.ts';
import { expectClose, makeRows, toDense, toSparse } from '../support/problems.ts';

const kernel = { type: 'rbf', gamma: 0.1 };
const small = makeRows(1, 300, 7, 3);
const large = makeRows(2, 5000, 7);

async function fit(task, { x }, y, options = {}) {
  const trace = new Trace();
  const runner = (job, running) => runLocally(job, running, trace);
  const data = { x: toDense(x), y };
  const model = await train(task, y ? data : { x }, { kernel, device: 'gpu', runner, ...options });
  const verdict = judge({ ...data, formulation: model.data.formulation }, model.data.functions);
  expect(model.training.converged).toBe(true);
  expect(Math.max(verdict.gap, verdict.biasError)).toBeLessThan(1.6 * (options.tolerance ?? 1e-3));
  expect(model.training.objective / verdict.objective).toBeCloseTo(1, 5);
  return { model, routes: trace.entries };
}

describe.skipIf(!webgpu)('on a software GPU', () => {
  it.each([
    ['classify', small.labels, { cost: 3 }],
    ['classify', small.labels, { nu: 0.6 }],
    ['regress', small.targets, { cost: 3 }],
    ['regress', small.targets, { nu: 0.3 }],
    ['one-class', undefined, { nu: 0.2 }],
    ['one-class', undefined, { nu: 0.2, svdd: true }],
    ['classify', small.labels, { kernel: 'linear', solver: 'smo', multiclass: 'ovo' }],
    ['classify', small.labels, { cost: 100, tolerance: 1e-9 }],
  ])('solves problem %#, to %s', async (task, y, options) => {
    await useGpu();
    const { model, routes } = await fit(task, small, y, options);
    expect(model.training).toMatchObject({ device: 'gpu', notes: [] });
    expect(routes.has('block on the GPU')).toBe(true);
    // Class pairs share the rows.
    expect(routes.get('upload').calls).toBe(1);
  });

  it('decomposes a large problem, with the same bytes whatever the threads and memory', async () => {
    await useGpu();
    const { model, routes } = await fit('classify', large, large.labels);
    expect(routes.has('product on the GPU')).toBe(true);
    expect(routes.has('product in float32')).toBe(false);
    const again = await fit('classify', large, large.labels, { threads: 1, memory: 1 });
    expect(again.model.toBytes()).toEqual(model.toBytes());
    expect((await loadModel(model.toBytes())).training.device).toBe('gpu');
  });

  it('scores folds as the CPU does', async () => {
    await useGpu();
    const data = { x: small.x, y: small.labels };
    const [gpu, cpu] = await Promise.all(
      ['gpu', 'cpu'].map((device) => crossValidate(trainClassifier, data, { device })),
    );
    expect(gpu.predictions).toEqual(cpu.predictions);
  });

  it.each([
    ['while the rows are sent', 1],
    ['in the first working set', 4],
    ['in the middle of the fit', 12],
  ])('goes on on the CPU when the device is lost %s', async (_, time) => {
    const lose = (device) => onCall(device, 'createBuffer', time, (create) => device.destroy() ?? create());
    await useGpu({ adapt: lose });
    const { model, routes } = await fit('classify', large, large.labels);
    expect(model.training.notes).toEqual(['The GPU was lost, so the CPU finished the work.']);
    expect(routes.has('product in float32')).toBe(true);
    if (time === 12) expect(routes.get('product on the GPU').calls).toBeGreaterThan(0);
    expect((await loadModel(model.toBytes())).training.notes).toEqual([]);
  });

  it('goes on on the CPU when the device is out of memory', async () => {
    const refuse = (device) => onCall(device, 'popErrorScope', 21, (pop) => pop().then(() => ({ message: 'full' })));
    await useGpu({ adapt: refuse });
    const { model } = await fit('classify', large, large.labels);
    expect(model.training.notes).toEqual(['The GPU ran out of memory, so the CPU finished the work.']);
  });

  it('stops when cancelled or out of time, and is then fit for another job', async () => {
    await useGpu();
    const data = { x: large.x, y: large.labels };
    const controller = new AbortController();
    const options = { kernel, device: 'gpu', cost: 1e5 };
    const onProgress = () => controller.abort();
    await expect(trainClassifier(data, { ...options, signal: controller.signal, onProgress })).rejects.toThrow(
      'cancelled',
    );
    const { training } = await trainClassifier(data, { ...options, timeLimit: 1, probability: true });
    expect(training).toMatchObject({ converged: false, deviceNote: undefined });
    expect((await fit('classify', small, small.labels)).model.training.device).toBe('gpu');
  });

  it('leaves texts, wide sparse rows and linear solvers to the CPU, and says so', async () => {
    const gpu = await useGpu();
    const y = [0, 1, 0, 1];
    const wide = toSparse(y.map((_, row) => Array.from({ length: 900 }, (_, column) => Number(column === row))));
    const jobs = [
      [['abc', 'bcd', 'abd', 'cde'], 'spectrum'],
      [wide, 'rbf'],
      [small.x.slice(0, 4), 'linear', 'newton', 'squared-hinge'],
    ];
    for (const [x, kernel, solver, loss] of jobs) {
      const { training } = await trainClassifier({ x, y }, { kernel, solver, loss, device: 'gpu' });
      expect(training).toMatchObject({ device: 'cpu', notes: [expect.stringContaining('The CPU did the work')] });
    }
    expect(gpu.requests).toBe(0);
  });

  it.each([
    ['classify', small.labels, { cost: 3 }],
    ['classify', small.labels, { cost: 1e4, kernel: { type: 'rbf', gamma: 0.003 } }],
    ['regress', small.targets, { kernel: { type: 'polynomial', gamma: 0.05, coef0: 1 } }],
  ])('predicts as the CPU does, but only when asked: %s %#', async (task, y, options) => {
    let dispatches = 0;
    const count = (device) => {
      const create = device.createBindGroup.bind(device);
      device.createBindGroup = (group) => ++dispatches && create(group);
    };
    await useGpu({ adapt: count });
    const model = await train(task, { x: small.x, y }, { kernel, ...options });
    const rows = large.x.slice(0, 1000);
    const labels = await model.predictAsync(rows, { device: 'auto' });
    expect(dispatches).toBe(0);
    expectClose(await model.predictAsync(rows, { device: 'gpu' }), labels, 1e-4);
    expect(dispatches).toBeGreaterThan(0);
    expectClose(await model.decideAsync(rows, { device: 'gpu' }), model.decide(rows), 1e-4);
  });

  it('predicts on the CPU when the device is lost', async () => {
    await useGpu({ adapt: (device) => onCall(device, 'createBindGroup', 2, (create) => device.destroy() ?? create()) });
    const model = await trainClassifier({ x: small.x, y: small.labels });
    expect(await model.decideAsync(small.x, { device: 'gpu' })).toEqual(model.decide(small.x));
  });

  it('names the cause and the cure when there is no adapter', async () => {
    await useGpu();
    vi.stubGlobal('navigator', { gpu: { requestAdapter: async () => null } });
    await expect(trainClassifier({ x: small.x, y: small.labels }, { device: 'gpu' })).rejects.toMatchObject({
      code: 'unsupported',
      message: expect.stringMatching(/no adapter\. Install the card's driver.*set device to cpu/),
    });
  });
});
