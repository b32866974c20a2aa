// The GPU's kernel matrix against the plain formulas in float64.
import { describe, expect, it } from 'vitest';
import { Random } from '../../src/core/random.ts';
import { runSteps } from '../../src/core/steps.ts';
import { sequence } from '../../src/data/features.ts';
import { currentEngine } from '../../src/engine/engine.ts';
import { padded } from '../../src/engine/memory/arena.ts';
import { ThreadPool } from '../../src/engine/threads/thread-pool.ts';
import { Trace } from '../../src/engine/trace.ts';
import { openGpu } from '../../src/kernels/gpu/adapter.ts';
import { GpuDevice } from '../../src/kernels/gpu/device.ts';
import { useGpu, webgpu } from '../support/gpu.ts';
import { plainKernel } from '../support/plain-kernels.ts';
import { toDense, toSparse } from '../support/problems.ts';

const rbf = { type: 'rbf', gamma: 0.05 };
const normal = (random) => random.normal() + 0.5;

async function setUp(kernel, count, columns, value = normal, form = toDense) {
  const random = new Random(count + columns);
  const rows = Array.from({ length: count }, () => Array.from({ length: columns }, () => value(random)));
  const [x, trace, gpu] = [form(rows), new Trace(), await openGpu()];
  const pool = new ThreadPool(currentEngine(), 1, trace);
  const arena = pool.engine.arena();
  const use = { kernel, tolerance: 1e-3, rows: count, fits: 1 };
  const device = new GpuDevice(gpu);
  const packed = await runSteps(device.pack(pool, arena, x, [use], false));
  await runSteps(device.upload(pool, packed, x, kernel));
  // Backwards, so that points and rows differ.
  const listed = Uint32Array.from(sequence(count)).reverse();
  const [matrix] = device.open(pool, packed, use, listed, 2 ** 26);
  const typed = rows.map((row) => Float64Array.from(row));
  const K = (a, b) => plainKernel(kernel, typed[listed[a]], typed[listed[b]]);
  async function product(points, amounts, targets = undefined) {
    const sums = arena.zeros(Float64Array, padded(count));
    const changes = { points: arena.copy(Uint32Array, points), amounts: arena.copy(Float64Array, amounts) };
    await runSteps(matrix.addProduct(changes, sums, { targets: targets && arena.copy(Uint32Array, targets) }));
    expect(device.failure).toBeUndefined();
    return [...sums.subarray(0, count)];
  }
  return { arena, gpu, matrix, K, product, routes: trace.entries };
}

/** Blocks and products are within a few times the error that the matrix claims, which is small. */
async function expectRight({ arena, matrix, K, product, routes }) {
  const { size, traits } = matrix;
  expect(traits.error).toBeLessThan(2e-5 * traits.largest);
  const points = [...sequence(size)].filter((point) => point % 7);
  const amounts = points.map(Math.sin);
  const errors = (await product(points, amounts)).map((sum, p) =>
    Math.abs(points.reduce((left, point, k) => left - amounts[k] * K(point, p), sum)),
  );
  expect(Math.max(...errors)).toBeLessThan(3 * traits.error * Math.hypot(...amounts));

  const some = [...points.slice(5), 3, 3];
  const block = await runSteps(matrix.subset(arena.copy(Uint32Array, some)).block());
  const worst = some.map((a, row) =>
    Math.max(
      ...arena.view(Float32Array, block.addresses[row], some.length).map((value, k) => Math.abs(value - K(a, some[k]))),
    ),
  );
  expect(Math.max(...worst)).toBeLessThan(5 * traits.error);
  expect([...routes.keys()]).toEqual(['product on the GPU', 'block on the GPU']);
}

describe.skipIf(!webgpu)('on a software GPU', () => {
  it.each([
    { type: 'linear' },
    { type: 'polynomial', gamma: 0.05, coef0: -0.5, degree: 5 },
    rbf,
    { type: 'sigmoid', gamma: 0.05, coef0: -0.3 },
    { type: 'cosine' },
    { type: 'laplacian', gamma: 0.1 },
    ...[0.5, 2.5].map((smoothness) => ({ type: 'matern', gamma: 0.05, smoothness })),
  ])('the kernel %j is right', async (kernel) => {
    await useGpu();
    await expectRight(await setUp(kernel, 203, 13));
  });

  it.each([
    ['one column', 1, normal],
    ['whole numbers', 10, (random) => random.below(5)],
    ['zeros and ones', 30, (random) => Number(random.below(5) === 0), toSparse],
    ['rows far from the origin', 9, (random) => 1e5 + random.normal()],
    ['wide sparse rows with empty columns', 2100, (random) => (random.below(90) ? 0 : random.normal()), toSparse],
  ])('%s are right', async (_, columns, value, form = toDense) => {
    await useGpu();
    await expectRight(await setUp(rbf, 150, columns, value, form));
  });

  it('splits rows that exceed one buffer, and the size of a step changes no bit', async () => {
    const sizes = [];
    const adapt = (device) => {
      const create = device.createBuffer.bind(device);
      device.createBuffer = (options) => sizes.push(options.size) && create(options);
    };
    await useGpu({ bufferBytes: 2 ** 19, adapt });
    const all = await setUp({ type: 'rbf', gamma: 0.002 }, 700, 400);
    await expectRight(all);
    expect(Math.max(...sizes)).toBeLessThanOrEqual(2 ** 19);
    expect(sizes.filter((size) => size > 2 ** 19 - 1616 && size <= 2 ** 19).length).toBeGreaterThanOrEqual(2);
    const points = [...sequence(300)];
    const inSteps = (work) => {
      Object.defineProperty(all.gpu, 'stepWork', { get: () => work, set: () => {} });
      return all.product(points, points.map(Math.cos));
    };
    expect(await inSteps(1)).toEqual(await inSteps(2 ** 40));
  });

  it('adds many terms of one sign without losing digits, and to the targets alone', async () => {
    await useGpu();
    const { product, K } = await setUp({ type: 'rbf', gamma: 0.001 }, 9000, 6);
    const points = [...sequence(9000)];
    const sums = await product(points, Array(9000).fill(0.1), [7, 8999]);
    for (const p of [7, 8999])
      expect(Math.abs(points.reduce((left, q) => left - 0.1 * K(p, q), sums[p]))).toBeLessThan(2e-5);
    expect(sums.filter(Boolean)).toHaveLength(2);
  });
});
