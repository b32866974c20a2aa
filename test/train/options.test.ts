import { describe, expect, it } from 'vitest';
import { loadModel, train, trainClassifier, trainRegressor } from '../../src/index.ts';
import { runLocally } from '../../src/solvers/run.ts';
import { expectClose, makeRows, toSparse } from '../support/problems.ts';

const { x, labels: y, targets } = makeRows(1, 60);
const refusal = (code, message) => ({ name: 'MaxMarginError', code, message: expect.stringMatching(message) });

describe('options that are refused', () => {
  it.each([
    ['classify', { cots: 1 }, /"cots" is not an option of a classifier. It takes cost/],
    ['classify', { timelimit: 1 }, /Did you mean timeLimit\?/],
    ['classify', { constructor: 1 }, /"constructor" is not an option/],
    ['classify', { gamma: 1 }, /gamma belongs to the kernel/],
    ['classify', { epsilon: 1 }, /"epsilon" is not an option of a classifier/],
    ['classify', null, /must be an object/],
    ['classify', { cost: -1 }, /cost must be a number above 0, not -1/],
    ['classify', { cost: '1' }, /cost must be .* not "1"/],
    ['classify', { cost: Number.NaN }, /cost must be/],
    ['classify', { cost: 1, nu: 0.5 }, /cost and nu exclude each other/],
    ['classify', { threads: 1.5 }, /threads must be a whole number/],
    ['classify', { classWeights: { 1: -1 } }, /classWeights must be/],
    ['classify', { kernel: 'poly' }, /kernel must be one of linear, polynomial/],
    ['classify', { kernel: { gamma: 1 } }, /kernel must be one of/],
    ['classify', { kernel: { type: 'linear', gamma: 1 } }, /"gamma" is not an option of the linear kernel/],
    ['classify', { kernel: { type: 'rbf', gamma: 1, sigma: 1 } }, /gamma and sigma exclude each other/],
    ['classify', { kernel: { type: 'rbf', gamma: 0 } }, /gamma must be/],
    ['classify', { kernel: 'custom' }, /needs its function/],
    ['classify', { solver: 'gradient-descent' }, /cannot use the rbf kernel.*smo or platt-smo/],
    ['classify', { solver: 'newton', kernel: 'linear', cost: Infinity }, /cannot train a hard margin/],
    ['classify', { solver: 'platt-smo', nu: 0.5 }, /cannot train nu-svc/],
    ['classify', { loss: 'squared-hinge' }, /needs the linear kernel/],
    ['classify', { loss: 'squared-hinge', kernel: 'linear', solver: 'smo' }, /minimises the hinge/],
    ['classify', { learningRate: 0.1 }, /learningRate needs the solver gradient-descent/],
    ['classify', { landmarks: 10, nu: 0.5 }, /landmarks cannot train nu-svc/],
    ['regress', { nu: 0.5, epsilon: 1 }, /epsilon and nu exclude each other/],
    ['regress', { cost: Infinity }, /cost must be a finite number/],
    ['one-class', { cost: 1 }, /"cost" is not an option of a one-class model/],
    ['one-class', { svdd: true, kernel: 'precomputed' }, /svdd needs K\(x, x\)/],
  ])('%s with %o', async (task, options, message) => {
    await expect(train(task, { x, y }, options)).rejects.toMatchObject(refusal('invalid-option', message));
  });

  it('a warm start from another task', async () => {
    const warmStart = await trainClassifier({ x, y });
    await expect(trainRegressor({ x, y }, { warmStart })).rejects.toMatchObject(refusal('invalid-option', /same task/));
  });
});

describe('data that is refused', () => {
  const many = Array.from({ length: 600 }, (_, row) => row / 7);
  it.each([
    ['regress', { x, y: y.map(String) }, {}, 'invalid-data', /needs numbers.*row 1 is "0"/],
    ['classify', { x, y }, { kernel: 'precomputed' }, 'invalid-data', /60 rows and 3 columns/],
    ['classify', { x, y }, { kernel: 'spectrum' }, 'invalid-data', /texts/],
    ['classify', { x, y, weights: y }, {}, 'one-class', /one class \(1\)/],
    ['classify', { x, y }, { classWeights: { 1: 0 } }, 'one-class', /one class \(0\)/],
    ['classify', { x: many.map((value) => [value]), y: many }, {}, 'too-large', /500 classes.*regressor/],
    ['classify', { x, y }, { nu: 0.7, classWeights: { 1: 2 } }, 'infeasible', /at most 0\.6666\b/],
    ['classify', { x, y: y.map((_, row) => row % 3) }, { nu: 0.7, multiclass: 'ovr' }, 'infeasible', /and the rest/],
  ])('%s, case %#', async (task, data, options, code, message) => {
    await expect(train(task, data, options)).rejects.toMatchObject(refusal(code, message));
  });
});

describe('defaults', () => {
  const values = x.flat();
  const mean = values.reduce((sum, value) => sum + value) / values.length;
  const variance = values.reduce((sum, value) => sum + (value - mean) ** 2, 0) / values.length;
  const gammaOf = async (rows, kernel) => (await trainClassifier({ x: rows, y }, { kernel })).kernel.gamma;

  it('gamma is 1 / (features × variance), on sparse rows and far from 0 too', async () => {
    const far = x.map((row) => row.map((value) => value + 2 ** 40));
    for (const rows of [x, toSparse(x), far]) expect(await gammaOf(rows)).toBeCloseTo(1 / (3 * variance), 12);
    expect(await gammaOf(x.map(() => [5, 5]))).toBe(1);
    expect(await gammaOf(x, { type: 'rbf', gamma: 'auto' })).toBe(1 / 3);
    expect(await gammaOf(x, { type: 'rbf', sigma: 2 })).toBe(1 / 8);
  });

  it.each([
    [{}, 'smo'],
    [{ kernel: 'linear' }, 'linear'],
    [{ kernel: 'linear', nu: 0.8 }, 'smo'],
  ])('auto, with %o, is %s', async (options, type) => {
    const model = await trainClassifier({ x, y }, options);
    expect(model.training.solver.type).toBe(type);
    expect(model.supportVectors === undefined).toBe(type === 'linear');
    expect(model.weights?.length).toBe(options.kernel && 3);
  });

  it('many classes are one against one, or against the rest with the linear kernel', async () => {
    const four = makeRows(2, 80, 3, 4);
    const widthOf = async (kernel) =>
      (await trainClassifier({ x: four.x, y: four.labels }, { kernel })).decide(x)[0].length;
    expect([await widthOf('rbf'), await widthOf('linear')]).toEqual([6, 4]);
  });

  it('classes are sorted by value, and labels come back as they were given', async () => {
    for (const sorted of [
      [9, 10],
      ['10', '9'],
      [false, true],
      ['__proto__', 'constructor'],
    ]) {
      const model = await trainClassifier({ x, y: y.map((label) => sorted[1 - label]) });
      expect(model.classes).toEqual(sorted);
      expect(model.predict(x)).toEqual(model.decide(x).map((value) => sorted[Number(value >= 0)]));
    }
  });

  it("a table's target is standardised, and predictions are in its units", async () => {
    const trainWith = (unit) =>
      trainRegressor(
        { rows: x.map(([a, b], row) => ({ a, b, price: unit * targets[row] + unit })), target: 'price' },
        { tolerance: 1e-6 },
      );
    const [small, large] = [await trainWith(1), await trainWith(1e6)];
    const rows = x.map(([a, b]) => ({ a, b }));
    expectClose(
      large.predict(rows).map((price) => price / 1e6),
      small.predict(rows),
      1e-4,
    );
    expect(large.training.warnings).toEqual([]);
  });
});

describe('class weights', () => {
  const uneven = y.map((label, row) => (row % 4 === 1 ? label : 0));
  const decide = async (classWeights) => (await trainClassifier({ x, y: uneven }, { classWeights })).decide(x);

  it('balanced gives each class the same total, as a Map or an object can', async () => {
    const balanced = await decide('balanced');
    expect(
      await decide(
        new Map([
          [0, 60 / 90],
          [1, 60 / 30],
        ]),
      ),
    ).toEqual(balanced);
    expect(await decide({ '0.0': 60 / 90, '+1': 60 / 30 })).toEqual(balanced);
    expect(await decide(undefined)).not.toEqual(balanced);
  });
});

describe('warnings', () => {
  const warningsOf = async (options, data = { x, y }) => (await trainClassifier(data, options)).training.warnings;
  const stretched = x.map(([a, b, c]) => [a, 1000 * b, c]);

  it('a sound model has none', async () => {
    expect(await warningsOf({})).toEqual([]);
    expect(await warningsOf({ scale: 'standard' }, { x: stretched, y })).toEqual([]);
    const rareFlag = x.map((row, at) => [...row.map((value) => 20 * value), Number(at % 15 === 0)]);
    expect(await warningsOf({}, { x: toSparse(rareFlag), y })).toEqual([]);
  });

  it.each([
    [{ maxIterations: 2 }, { x, y }, /did not converge: .*limit of 2 iterations/],
    [{ timeLimit: 1e-9 }, { x, y }, /did not converge: time ran out/],
    [{ kernel: 'linear', solver: 'gradient-descent', learningRate: 10 }, { x, y }, /oscillates.*10 is too large/],
    [{ timeLimit: 1e-9, probability: true }, { x, y }, /before the model was calibrated/],
    [{}, { x: stretched, y }, /column 2 will drown out columns 1, 3/],
    [{ cost: 1e-4 }, { x, y }, /Almost every coefficient.*Raise the cost/],
    [{ cost: 1e-4 }, { x, y: y.map((_, row) => row < 10) }, /\(83.33%\) is no better than the majority/],
    [{ classWeights: { one: 2 } }, { x, y }, /given for "one", which no row has/],
  ])('%o', async (options, data, warning) => {
    expect(await warningsOf(options, data)).toContainEqual(expect.stringMatching(warning));
  });
});

describe('running', () => {
  it.each(['classify', 'regress', 'one-class'])(
    'a warm start from the saved answer leaves little to %s',
    async (task) => {
      const rows = makeRows(4, 300, 3, 3);
      const data = { rows: rows.x.map(([a, b], row) => ({ a, b, label: 100 * rows.labels[row] })), target: 'label' };
      const cold = await train(task, data);
      const warm = await train(task, data, { warmStart: await loadModel(cold.toBytes()) });
      expect(warm.training.iterations).toBeLessThan(cold.training.iterations / 4);
    },
  );

  it("gives the runner the job, in the runner's units", async () => {
    let seen = {};
    const runner = (job, options) => {
      seen = { ...options, tasks: job.tasks.length };
      return runLocally(job, options);
    };
    const before = Date.now();
    await trainClassifier({ x, y: y.map((_, row) => row % 3) }, { runner, memory: 2, timeLimit: 60, threads: 1 });
    expect(seen).toMatchObject({ tasks: 3, memory: 2 ** 21, threads: 1 });
    expect(seen.deadline).toBeGreaterThanOrEqual(before + 60_000);
    expect(seen.deadline).toBeLessThanOrEqual(Date.now() + 60_000);
  });

  it('fails as aborted, before the start and in the middle', async () => {
    await expect(trainClassifier({ x, y }, { signal: AbortSignal.abort() })).rejects.toMatchObject({ code: 'aborted' });
    const large = makeRows(3, 6000);
    const controller = new AbortController();
    const options = { signal: controller.signal, onProgress: () => controller.abort() };
    await expect(trainClassifier({ x: large.x, y: large.labels }, options)).rejects.toMatchObject({ code: 'aborted' });
  });
});
