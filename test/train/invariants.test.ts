import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { loadModel, train } from '../../src/index.ts';
import { judge } from '../support/kkt.ts';
import { plainKernel } from '../support/plain-kernels.ts';
import { expectClose, makeRows, toDense, toSparse } from '../support/problems.ts';

const RBF = { type: 'rbf', gamma: 0.5 };
const LINEAR = { type: 'linear' };
const POLYNOMIAL = { type: 'polynomial', gamma: 0.25, coef0: 1, degree: 3 };
const MATERN = { type: 'matern', gamma: 0.5, smoothness: 1.5 };
const KERNELS = [RBF, LINEAR, POLYNOMIAL, MATERN, { type: 'cosine' }, { type: 'laplacian', gamma: 0.5 }];

// No nu here makes nu × rows whole, which would leave the bias free within an interval.
const C_SVC = { task: 'classify', cost: 2 };
const NU_SVC = { task: 'classify', nu: 0.83 };
const EPSILON_SVR = { task: 'regress', cost: 2, epsilon: 0.125 };
const NU_SVR = { task: 'regress', cost: 2, nu: 0.47 };
const ONE_CLASS = { task: 'one-class', nu: 0.31 };
const SVDD = { task: 'one-class', nu: 0.31, svdd: true };
const FORMULATIONS = [C_SVC, NU_SVC, EPSILON_SVR, NU_SVR, ONE_CLASS, SVDD];
const WITHIN = 1e-4;

/** Checks a property on seeded problems. `trainWith` trains on the problem with some of its parts changed. */
function forProblems({ formulations = FORMULATIONS, kernels = KERNELS, classes = 2, runs = 30 }, check) {
  const problems = fc.record({
    seed: fc.nat(2 ** 30),
    rows: fc.integer({ min: 12 * classes, max: 30 * classes }),
    formulation: fc.constantFrom(...formulations),
    kernel: fc.constantFrom(...kernels),
    sparse: fc.boolean(),
    threads: fc.integer({ min: 1, max: 3 }),
  });
  const property = fc.asyncProperty(problems, async ({ seed, rows, formulation, kernel, sparse, threads }) => {
    const { x, labels, targets, random } = makeRows(seed, rows, 3, classes);
    const { task, ...own } = formulation;
    const y = task === 'regress' ? targets : labels;
    const multiclass = task === 'classify' ? 'ovo' : undefined;
    const options = { ...own, kernel, threads, multiclass, solver: 'smo', tolerance: 1e-9 };
    const trainWith = (data = {}, changes = {}) => {
      const all = { x, y, ...data };
      return train(
        task,
        { ...all, x: sparse && Array.isArray(all.x) ? toSparse(all.x) : all.x },
        { ...options, ...changes },
      );
    };
    await check({ x, y, task, options, random, trainWith, model: await trainWith(), probes: makeRows(seed + 1, 8).x });
  });
  return fc.assert(property, { seed: 1, numRuns: runs * Number(process.env.EFFORT ?? 1), endOnFailure: true });
}

const pick = (items, rows) => rows.map((row) => items[row]);
const each = (x, change) => x.map((row) => row.map(change));
const sum = (values) => values.reduce((total, value) => total + value, 0);
const hinge = (model, x, y) => sum(model.decide(x).map((f, row) => Math.max(0, 1 - (2 * y[row] - 1) * f)));
const squaredNorm = (model, x) => {
  const values = model.decide(pick(x, model.supportRows));
  return sum(model.coefficients.map((coefficient, k) => coefficient * (values[k] - model.bias)));
};
const isBounded = (bound) => (coefficient) => Math.abs(coefficient) > bound * (1 - 1e-9);

describe('certificates', () => {
  it.each([2, 3])('with %i classes, solutions are feasible and meet the KKT conditions', (classes) =>
    forProblems({ classes, runs: 60 }, async ({ x, y, task, random, trainWith }) => {
      const weights = x.map(() => (random.below(9) === 0 ? 0 : 0.75 + random.uniform() / 2));
      const multiclass = task === 'classify' ? ['ovo', 'ovr'][random.below(2)] : undefined;
      const model = await trainWith({ weights }, { tolerance: 0.001, multiclass }).catch((error) => {
        fc.pre(error.code !== 'infeasible');
        throw error;
      });
      const { formulation, functions, training } = model.data;
      const verdict = judge({ x: toDense(x), y, weights, formulation, multiclass }, functions);
      expect(training.converged).toBe(true);
      expect(verdict.infeasibility).toBeLessThan(1e-9);
      expect(Math.max(verdict.gap, verdict.biasError)).toBeLessThan(0.002);
      expectClose([training.objective], [verdict.objective], 1e-5);
    }),
  );

  it('the sigmoid kernel ends at a stationary point', () =>
    forProblems(
      { formulations: [C_SVC, EPSILON_SVR], kernels: [{ type: 'sigmoid', gamma: 0.5, coef0: -1 }] },
      ({ x, y, model }) => {
        const verdict = judge({ x: toDense(x), y, formulation: model.data.formulation }, model.data.functions);
        expect(Math.max(verdict.gap, verdict.infeasibility)).toBeLessThan(1e-8);
      },
    ));

  it('the duality gap closes, and only rows at the bound are errors', () =>
    forProblems({ formulations: [C_SVC] }, ({ x, y, model }) => {
      expectClose([squaredNorm(model, x) / 2 + 2 * hinge(model, x, y)], [-model.training.objective], WITHIN);
      const errors = model.predict(x).filter((label, row) => label !== y[row]);
      expect(errors.length).toBeLessThanOrEqual(model.coefficients.filter(isBounded(2)).length);
    }));

  it('the dual objective starts at 0 or below and never rises', () =>
    forProblems({ formulations: [C_SVC, EPSILON_SVR] }, async ({ trainWith }) => {
      const duals = (await trainWith({}, { history: true })).training.history[0].map(({ dual }) => dual);
      expect(duals.length).toBeGreaterThan(0);
      for (const [at, dual] of duals.entries()) expect(dual).toBeLessThanOrEqual((duals[at - 1] ?? 0) + 1e-6);
    }));

  it('rows inside the tube have no coefficient, and those outside are at the bound', () =>
    forProblems({ formulations: [EPSILON_SVR] }, ({ x, y, model }) => {
      const [rows, coefficients] = [model.supportRows, model.coefficients];
      for (const [row, f] of model.predict(x).entries()) {
        const coefficient = coefficients[rows.indexOf(row)] ?? 0;
        if (Math.abs(y[row] - f) < 0.124) expect(coefficient).toBe(0);
        if (Math.abs(y[row] - f) > 0.126) expect(coefficient).toBeCloseTo(2 * Math.sign(y[row] - f), 9);
      }
    }));

  it('nu lies between the shares of bounded rows and of support vectors', () =>
    forProblems({ formulations: [NU_SVC, NU_SVR, ONE_CLASS, SVDD] }, ({ x, options, model }) => {
      const [{ support, width }] = model.training.fits;
      fc.pre(width === undefined || width > 1e-6);
      expect(support.bounded / x.length).toBeLessThanOrEqual(options.nu);
      expect(model.supportRows.length / x.length).toBeGreaterThanOrEqual(options.nu);
    }));

  it('at the default tolerance, at most the share nu of training rows are outside', () =>
    forProblems({ formulations: [ONE_CLASS, SVDD], kernels: [RBF, MATERN, POLYNOMIAL] }, async ({ x, trainWith }) => {
      const labels = (await trainWith({}, { nu: 0.06, tolerance: undefined })).predict(x);
      expect(labels.filter((label) => label < 0).length / x.length).toBeLessThanOrEqual(0.06);
    }));

  it('decision values are the kernel expansion, also when they come from weights', () =>
    forProblems({}, ({ x, options, model, probes }) => {
      const K = (a, b) => plainKernel(options.kernel, Float64Array.from(a), Float64Array.from(b));
      const vectors = pick(x, model.supportRows);
      const expand = (z) => sum(model.coefficients.map((coefficient, k) => coefficient * K(vectors[k], z)));
      expectClose(
        model.decide(probes),
        probes.map((z) => expand(z) + model.bias - (options.svdd ? K(z, z) : 0)),
        WITHIN,
      );
    }));
});

describe('changes that leave the decision values as they are', () => {
  const unchanged = (name, scope, change) =>
    it(name, () =>
      forProblems(scope, async (problem) => {
        const { data, options, probes = problem.probes } = change(problem);
        expectClose(
          (await problem.trainWith(data, options)).decide(probes),
          problem.model.decide(problem.probes),
          WITHIN,
        );
      }),
    );
  const moved = (move) => (problem) => ({ data: { x: problem.x.map(move) }, probes: problem.probes.map(move) });
  const withCost = { formulations: [C_SVC, EPSILON_SVR] };

  unchanged(
    'permuting the rows',
    { classes: 3, formulations: FORMULATIONS.filter((one) => one !== NU_SVC) },
    ({ x, y, random }) => {
      const rows = random.shuffle([...x.keys()]);
      return { data: { x: pick(x, rows), y: pick(y, rows) } };
    },
  );
  unchanged(
    'permuting the columns and adding one of zeros',
    {},
    moved(([a, b, c]) => [c, 0, a, b]),
  );
  unchanged('dense rows', {}, ({ x }) => ({ data: { x: toDense(x) } }));
  unchanged('sparse rows that store their zeros', {}, ({ x, probes }) => ({
    data: { x: toSparse(x, true) },
    probes: toSparse(probes),
  }));
  unchanged(
    'rotating',
    { kernels: KERNELS.slice(0, 5) },
    moved(([a, b, c]) => [0.6 * a - 0.8 * b, 0.8 * a + 0.6 * b, c]),
  );
  unchanged(
    'translating, with a kernel of distances',
    { kernels: [RBF, MATERN] },
    moved(([a, b, c]) => [a + 2 ** 30, b - 64, c]),
  );
  unchanged(
    'translating, with the linear kernel',
    { formulations: [C_SVC, NU_SVC, EPSILON_SVR, NU_SVR], kernels: [LINEAR] },
    moved(([a, b, c]) => [a + 32, b - 8, c]),
  );
  unchanged('x × s with gamma / s²', { kernels: [RBF, POLYNOMIAL, MATERN] }, (problem) => ({
    ...moved((row) => row.map((value) => 8 * value))(problem),
    options: { kernel: { ...problem.options.kernel, gamma: problem.options.kernel.gamma / 64 } },
  }));
  unchanged('x × s with cost / s²', { ...withCost, kernels: [LINEAR] }, ({ x, probes }) => ({
    data: { x: each(x, (value) => 4 * value) },
    options: { cost: 2 / 16 },
    probes: each(probes, (value) => 4 * value),
  }));
  unchanged('cost × s with weights / s', withCost, ({ x }) => ({
    data: { weights: x.map(() => 1 / 3) },
    options: { cost: 6 },
  }));
  unchanged('every row twice at half the cost', withCost, ({ x, y }) => ({
    data: { x: [...x, ...x], y: [...y, ...y] },
    options: { cost: 1 },
  }));
  unchanged('every row twice in nu-SVC', { formulations: [NU_SVC] }, ({ x, y }) => ({
    data: { x: [...x, ...x], y: [...y, ...y] },
  }));
  unchanged('a polynomial of degree 1 for the linear kernel', { kernels: [LINEAR] }, () => ({
    options: { kernel: { type: 'polynomial', degree: 1, gamma: 1, coef0: 0 } },
  }));
  unchanged(
    'a constant added to the kernel',
    { formulations: [C_SVC, NU_SVC, EPSILON_SVR, NU_SVR], kernels: [LINEAR] },
    () => ({
      options: { kernel: { type: 'polynomial', degree: 1, gamma: 1, coef0: 5 } },
    }),
  );
  unchanged('the same kernel as a function', { runs: 12 }, ({ options }) => ({
    options: { kernel: { type: 'custom', compute: (a, b) => plainKernel(options.kernel, a, b) } },
  }));
  unchanged('the same kernel precomputed', { formulations: FORMULATIONS.slice(0, 5) }, ({ x, options, probes }) => {
    const against = (a) => x.map((b) => plainKernel(options.kernel, Float64Array.from(a), Float64Array.from(b)));
    return { data: { x: x.map(against) }, options: { kernel: 'precomputed' }, probes: probes.map(against) };
  });
  unchanged('C-SVC at 1 / margin for nu-SVC', { formulations: [NU_SVC] }, ({ model }) => ({
    options: { nu: undefined, cost: 1 / model.training.fits[0].width },
  }));
  unchanged('epsilon-SVR at the width that nu-SVR found', { formulations: [NU_SVR] }, ({ model }) => ({
    options: { nu: undefined, epsilon: Math.max(0, model.training.fits[0].width) },
  }));
  unchanged(
    'deleting the rows that are not support vectors',
    { ...withCost, kernels: [RBF, MATERN, POLYNOMIAL] },
    ({ x, y, model }) => ({
      data: { x: pick(x, model.supportRows), y: pick(y, model.supportRows) },
    }),
  );
  unchanged('the linear solvers for the dual one', { ...withCost, kernels: [LINEAR] }, ({ random }) => ({
    options: { solver: ['auto', 'newton', 'coordinate-descent'][random.below(3)] },
  }));
});

describe('relations between runs', () => {
  it('weight k is k copies, and weight 0 is none, under the default gamma too', () =>
    forProblems({ kernels: [...KERNELS, { type: 'rbf' }], runs: 60 }, async ({ x, y, trainWith, probes }) => {
      const weights = x.map((_, row) => [1, 1, 0, 0, 3, 3, 2, 2][row % 8]);
      const rows = weights.flatMap((weight, row) => new Array(weight).fill(row));
      const copied = await trainWith({ x: pick(x, rows), y: pick(y, rows) });
      expectClose((await trainWith({ weights })).decide(probes), copied.decide(probes), WITHIN);
    }));

  it('a class weight is the same weight on its rows', () =>
    forProblems(
      { formulations: [C_SVC, { ...NU_SVC, nu: 0.77 }], kernels: [RBF, MATERN], classes: 3 },
      async ({ y, trainWith, probes }) => {
        const byRow = await trainWith({ weights: y.map((label) => [1, 1.25, 1][label]) });
        expectClose((await trainWith({}, { classWeights: { 1: 1.25 } })).decide(probes), byRow.decide(probes), WITHIN);
      },
    ));

  it('swapping the labels negates the decision values, and renaming them renames the predictions', () =>
    forProblems({ formulations: [C_SVC, NU_SVC] }, async ({ y, trainWith, model, probes }) => {
      const names = ['z', 'a'];
      const swapped = await trainWith({ y: pick(names, y) });
      expectClose(
        swapped.decide(probes),
        model.decide(probes).map((value) => -value),
        WITHIN,
      );
      expect(swapped.predict(probes)).toEqual(pick(names, model.predict(probes)));
    }));

  it('a × y + b, with cost and epsilon times |a|, gives a × f + b', () =>
    forProblems({ formulations: [EPSILON_SVR] }, async ({ y, trainWith, model, probes }) => {
      const changed = await trainWith({ y: y.map((target) => 100 - 4 * target) }, { cost: 8, epsilon: 0.5 });
      expectClose(
        changed.predict(probes).map((f) => (100 - f) / 4),
        model.predict(probes),
        WITHIN,
      );
    }));

  it('as the cost rises, the norm does not fall, and neither the loss nor the dual objective rises', () =>
    forProblems({ formulations: [C_SVC] }, async ({ x, y, trainWith, model }) => {
      const dearer = await trainWith({}, { cost: 5 });
      expect(squaredNorm(dearer, x)).toBeGreaterThan(squaredNorm(model, x) - 0.001);
      expect(hinge(dearer, x, y)).toBeLessThan(hinge(model, x, y) + 0.001);
      expect(dearer.training.objective).toBeLessThan(model.training.objective + 1e-6);
    }));

  it('any cost above the largest hard-margin coefficient gives the hard margin', () =>
    forProblems({ formulations: [C_SVC], kernels: [MATERN] }, async ({ trainWith, probes }) => {
      const hard = await trainWith({}, { cost: Infinity });
      const soft = await trainWith({}, { cost: 1.01 * Math.max(...hard.coefficients.map(Math.abs)) });
      expectClose(soft.decide(probes), hard.decide(probes), WITHIN);
    }));

  it('each function of many classes is the two-class model of its rows', () =>
    forProblems({ formulations: [C_SVC], classes: 3 }, async ({ x, y, trainWith, probes }) => {
      const column = async (multiclass, f) =>
        (await trainWith({}, { multiclass })).decide(probes).map((values) => values[f]);
      const rows = [...y.keys()].filter((row) => y[row] !== 1);
      expectClose(
        await column('ovo', 1),
        (await trainWith({ x: pick(x, rows), y: pick(y, rows) })).decide(probes),
        WITHIN,
      );
      expectClose(
        await column('ovr', 2),
        (await trainWith({ y: y.map((label) => label === 2) })).decide(probes),
        WITHIN,
      );
    }));

  it('leaving one row out can only make an error of a support vector', () =>
    forProblems({ formulations: [C_SVC], kernels: [RBF], runs: 4 }, async ({ x, y, trainWith, model }) => {
      for (const row of x.keys()) {
        const without = await trainWith({ weights: x.map((_, other) => Number(other !== row)) });
        if (without.predictOne(x[row]) !== y[row]) expect(model.supportRows).toContain(row);
      }
    }));

  it('two points have α = min(C, 2 / (K₁₁ + K₂₂ − 2 K₁₂))', () =>
    forProblems({ formulations: [C_SVC] }, async ({ x, options, trainWith }) => {
      const K = (i, j) => plainKernel(options.kernel, Float64Array.from(x[i]), Float64Array.from(x[j]));
      const alpha = Math.min(2, 2 / (K(0, 0) + K(1, 1) - 2 * K(0, 1)));
      expectClose((await trainWith({ x: x.slice(0, 2), y: [0, 1] })).coefficients, [-alpha, alpha], 1e-6);
    }));

  it('a tube that holds every target leaves no support vectors, and the midrange', () =>
    forProblems({ formulations: [EPSILON_SVR] }, async ({ y, trainWith, probes }) => {
      const model = await trainWith({}, { epsilon: 50 });
      expect(model.supportRows).toEqual([]);
      expectClose(
        model.predict(probes),
        probes.map(() => (Math.min(...y) + Math.max(...y)) / 2),
        1e-9,
      );
    }));

  it('a warm start, after a change of cost or with rows added, ends at the same model', () =>
    forProblems(
      { classes: 3, formulations: [C_SVC, EPSILON_SVR, NU_SVR, ONE_CLASS, SVDD] },
      async ({ x, y, options, trainWith, model, probes }) => {
        const warmStart = await trainWith({ x: x.slice(0, -6), y: y.slice(0, -6) }, { cost: options.cost && 7 });
        expectClose((await trainWith({}, { warmStart })).decide(probes), model.decide(probes), WITHIN);
      },
    ));
});

describe('around the solver', () => {
  it('the bytes do not depend on the threads or the memory', () =>
    forProblems({ classes: 3, formulations: FORMULATIONS.filter((one) => one !== NU_SVC) }, async ({ trainWith }) => {
      const shared = { probability: true, tolerance: 0.001, seed: 7 };
      const [one, two] = await Promise.all([
        trainWith({}, { ...shared, threads: 1 }),
        trainWith({}, { ...shared, threads: 2, memory: 0.01 }),
      ]);
      expect(Buffer.from(two.toBytes()).equals(one.toBytes())).toBe(true);
    }));

  it('decision values are the same bits after loading, row by row, and off the event loop', () =>
    forProblems({ runs: 60 }, async ({ model, probes }) => {
      const values = model.decide(probes);
      expect((await loadModel(model.toBytes())).decide(probes)).toEqual(values);
      expect(probes.map((row) => model.decide([row])[0])).toEqual(values);
      expect(probes.map((row) => model.predictOne(row))).toEqual(await model.predictAsync(probes));
    }));

  it('inputs are neither changed nor kept', () =>
    forProblems({}, async ({ x, y, trainWith, probes }) => {
      const data = { x: toDense(x), y: Float64Array.from(y), weights: new Float64Array(y.length).fill(2) };
      const before = structuredClone(data);
      const model = await trainWith(data);
      expect(data).toEqual(before);
      const values = (await loadModel(model.toBytes())).decide(probes);
      data.x.values.fill(0);
      expect(model.decide(probes)).toEqual(values);
    }));

  it.each([2, 4])('probabilities of %i classes sum to 1, and the largest is predicted', (classes) =>
    forProblems({ formulations: [C_SVC], classes }, async ({ x, trainWith, random }) => {
      const model = await trainWith(
        {},
        { probability: true, tolerance: 0.001, multiclass: ['ovo', 'ovr'][random.below(2)] },
      );
      const probabilities = model.probabilities(x);
      expectClose(
        probabilities.map(sum),
        x.map(() => 1),
        1e-12,
      );
      expect(Math.min(...probabilities.flat())).toBeGreaterThanOrEqual(0);
      expect(model.predict(x)).toEqual(probabilities.map((shares) => shares.indexOf(Math.max(...shares))));
      expect(Math.min(...model.data.sigmoids.slopes)).toBeGreaterThan(0);
    }),
  );

  it('extreme inputs end in a finite model or a named error', () =>
    forProblems({ runs: 60 }, async ({ x, options, random, trainWith, probes }) => {
      const factor = [0, 1e-200, 1e-8, 1e8, 1e200][random.below(5)];
      const changes = { cost: options.cost && 10 ** (random.below(21) - 10), tolerance: 0.001, maxIterations: 20_000 };
      const outcome = await trainWith({ x: each(x, (value) => factor * value) }, changes).catch((error) => error);
      if (outcome instanceof Error) return expect(['overflow', 'infeasible']).toContain(outcome.code);
      expect((await loadModel(outcome.toBytes())).decide(probes).every(Number.isFinite)).toBe(true);
    }));
});
