import { describe, expect, it } from 'vitest';
import { checkKernel, compareSolvers, generateSamples, split, trainClassifier } from '../../src/index.ts';
import { makeRows } from '../support/problems.ts';

describe('compareSolvers', () => {
  it('puts every solver on one problem and one scale', async () => {
    const data = generateSamples('linear', { rows: 300, features: 5, noise: 0.4 });
    const { runs, optimum, agreement, trainRows, plane } = await compareSolvers(data, { scale: 'none' });
    expect(runs.map(({ name }) => name)).toEqual([
      'gradient-descent',
      'platt-smo',
      'smo',
      'coordinate-descent',
      'newton',
    ]);
    expect([trainRows, plane]).toEqual([240, undefined]);

    const { train } = split(data);
    const exact = await trainClassifier(train, { kernel: 'linear', solver: 'smo', tolerance: 1e-9 });
    const hinges = exact.decide(train.x).map((value, row) => Math.max(0, 1 - (2 * train.y[row] - 1) * value));
    expect(optimum).toBeCloseTo(Math.hypot(...exact.weights) ** 2 / 2 + hinges.reduce((a, b) => a + b), 3);
    for (const run of runs) {
      expect(run.objective, run.name).toBeGreaterThan(optimum * (1 - 1e-5));
      expect(run.distance, run.name).toBeLessThan(0.01);
      expect(run.testAccuracy, run.name).toBeGreaterThan(0.85);
      expect(run.peakMemory, run.name).toBeGreaterThan(0);
      expect(run.history.at(-1).primal / run.objective, run.name).toBeCloseTo(1, 1);
    }
    expect(Math.min(...agreement.flat())).toBeGreaterThan(0.95);
  });

  it('compares learning rates', async () => {
    const data = generateSamples('linear', { rows: 1000, noise: 0.4 });
    const { runs } = await compareSolvers(data, { solvers: ['gradient-descent'], learningRate: [0.001, 0.1] });
    expect(runs.map(({ name }) => name)).toEqual(['gradient-descent 0.001', 'gradient-descent 0.1']);
    expect(runs[0].distance).toBeLessThan(0.01);
    expect(runs[1].warnings.join()).toMatch(/oscillates/);
  });

  it("draws the boundary in the data's own units", async () => {
    const { x, y } = generateSamples('circles', { rows: 200, noise: 0.05 });
    const rows = y.map((ring, row) => ({ east: 500 + 100 * x.values[2 * row], north: x.values[2 * row + 1], ring }));
    const { plane, runs, notes } = await compareSolvers({ rows, target: 'ring' }, { kernel: 'rbf' });
    expect(notes.join()).toMatch(/primal solvers are left out/);
    expect(plane.names).toEqual(['east', 'north']);
    const node = (value, [from, to]) => Math.round(((value - from) / (to - from)) * (plane.size - 1));
    for (const { boundary, supportVectors } of runs) {
      const values = plane.points.map(({ x, y }) => boundary.values[node(y, plane.y) * plane.size + node(x, plane.x)]);
      expect(values.map((value) => Number(value > 0))).toEqual(plane.points.map(({ label }) => label));
      expect(boundary.support).toHaveLength(supportVectors);
      for (const point of boundary.support) expect(Math.abs(values[point])).toBeLessThan(1.15);
    }
  });

  it('refuses a solver that cannot take the problem before it runs any', async () => {
    const data = generateSamples('moons');
    await expect(compareSolvers(data, { kernel: 'rbf', learningRate: 0.1 })).rejects.toThrow(/smo or platt-smo/);
    await expect(compareSolvers(data, { nu: 0.5 })).rejects.toThrow(/not an option of compareSolvers/);
  });
});

describe('checkKernel', () => {
  const { x } = makeRows(1, 60);
  const dot = (a, b) => a.reduce((sum, value, k) => sum + value * b[k], 0);

  it.each(['linear', 'polynomial', 'rbf', 'cosine', 'laplacian', 'matern', { type: 'matern', smoothness: 0.5 }, dot])(
    'passes %o',
    async (kernel) => {
      const awkward = [...x, x[0], [0, 0, 0]];
      for (const rows of [awkward, awkward.map(([a, b, c]) => [1e6 + a, 1e3 * b, c])]) {
        expect(await checkKernel(kernel, rows)).toMatchObject({ valid: true, rows: 62, problems: [] });
      }
    },
  );

  it.each(['spectrum', 'subsequence'])('passes %s', async (kernel) => {
    expect((await checkKernel(kernel, ['cattle', 'battle', 'bottle', 'été à 🌍', 'a', ''])).valid).toBe(true);
  });

  it('catches the sigmoid by its least eigenvalue', async () => {
    const { valid, symmetry, positiveSemiDefinite } = await checkKernel('sigmoid', x);
    expect([valid, symmetry.holds, positiveSemiDefinite.holds]).toEqual([false, true, false]);
    const { leastEigenvalue } = (
      await checkKernel('precomputed', [
        [1, 2],
        [2, 1],
      ])
    ).positiveSemiDefinite;
    expect(leastEigenvalue).toBeCloseTo(-1, 12);
  });

  it('names the pair on which a function is not symmetric', async () => {
    const lopsided = (a, b) => dot(a, b) + a[0];
    const { symmetry, problems } = await checkKernel(lopsided, { x }, { sample: 20 });
    const [a, b] = symmetry.worst.rows;
    expect(symmetry.worst.values).toEqual([lopsided(x[a], x[b]), lopsided(x[b], x[a])]);
    expect(problems[0]).toContain(`not symmetric: K(row ${a + 1}, row ${b + 1})`);
  });

  it('names the pair that breaks Cauchy–Schwarz', async () => {
    const { cauchySchwarz } = await checkKernel((a, b) => 1 + Math.abs(a[0] - b[0]), [[0], [1], [5]]);
    expect(cauchySchwarz.worst).toEqual({ rows: [0, 2], value: 6, diagonal: [1, 1] });
  });
});
