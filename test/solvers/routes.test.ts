// A problem for each of the solver's routes. The trace shows that the route was taken, and float64 code that shares
// nothing with the solver judges the answer.

import { describe, expect, it } from 'vitest';
import { Random } from '../../src/core/random.ts';
import { Trace } from '../../src/engine/trace.ts';
import { platt } from '../../src/solvers/platt/platt.ts';
import { runLocally } from '../../src/solvers/run.ts';
import { regress, runFits } from '../support/jobs.ts';
import { judgeFit } from '../support/kkt.ts';
import { runPlainly } from '../support/plain-matrix.ts';
import { toDense, toSparse } from '../support/problems.ts';

function draw(seed, rows, columns, value, target) {
  const random = new Random(seed);
  const x = Array.from({ length: rows }, () => Array.from({ length: columns }, (_, column) => value(random, column)));
  return { x, y: Float64Array.from(x, (row) => target(row, random)) };
}

const normal = (random) => random.normal();
const ring =
  (noise) =>
  ([a, b], random) =>
    Number(a * a + b * b + noise * random.normal() > 2);
const wave = ([a, b], random) => Math.sin(2 * a) + b / 2 + random.normal() / 20;
const rbf = (gamma) => ({ type: 'rbf', gamma });
const cost = (value) => ({ type: 'c-svc', cost: value });

const CASES = {
  'active sets and screening': { ...draw(1, 12_000, 6, normal, ring(0.1)), kernel: rbf(0.3), formulation: cost(10) },
  'working sets': { ...draw(2, 5000, 10, normal, ring(3)), kernel: rbf(0.2), formulation: cost(2) },
  'equal rows of zeros and ones': {
    ...draw(
      3,
      9000,
      24,
      (random) => Number(random.below(5) === 0),
      (row, random) => Number(row[0] + row[1] + row[2] + random.normal() / 3 > 0.9),
    ),
    kernel: rbf(0.1),
    formulation: cost(4),
  },
  'whole numbers': {
    ...draw(
      15,
      4500,
      40,
      (random) => random.below(200),
      ([a, b], random) => Number(a + 20 * random.normal() > b),
    ),
    kernel: rbf(1e-5),
    formulation: cost(3),
  },
  'a narrow kernel': {
    ...draw(
      4,
      9000,
      2,
      (random) => 100 + random.uniform(),
      ([a, b]) => (Math.floor(6 * a) + Math.floor(6 * b)) % 2,
    ),
    kernel: rbf(600),
    formulation: cost(30),
  },
  'wide dense rows': {
    ...draw(23, 4300, 280, (random, column) => random.normal() / (1 + column), ring(0.1)),
    kernel: rbf(0.5),
    formulation: cost(5),
  },
  'rounded rows': {
    ...draw(5, 4200, 136, (random, column) => random.normal() / (1 + column), ring(0.1)),
    kernel: rbf(0.1),
    formulation: cost(5),
  },
  'long sparse rows': {
    ...draw(
      6,
      900,
      2500,
      (random) => (random.below(50) === 0 ? random.uniform() / 4 : 0),
      (row) => Number(row.slice(0, 400).reduce((a, b) => a + b) > 1),
    ),
    form: toSparse,
    kernel: rbf(0.5),
    formulation: cost(8),
  },
  'common and rare features': {
    ...draw(
      19,
      4400,
      1200,
      (random, column) => (random.uniform() * (1 + ((7 * column) % 1200) / 8) < 1 ? random.uniform() / 2 : 0),
      (row, random) => Number(row[0] + row[1] + random.normal() / 50 > 0.2),
    ),
    form: toSparse,
    kernel: rbf(0.1),
    formulation: cost(8),
  },
  'refinement in float64': { ...draw(7, 4500, 5, normal, ring(0.3)), kernel: rbf(0.1), formulation: cost(3000) },
  'a few rows that are repeated very often': {
    ...draw(
      4,
      4500,
      5,
      (random) => (random.uniform() < 0.2 ? random.normal() : 0),
      ([a], random) => Number(Math.sin(4 * a) + random.normal() / 2 > 0),
    ),
    kernel: rbf(5),
    formulation: cost(100),
  },
  'few free variables among many bounded ones': {
    ...draw(21, 3000, 1, normal, ([a], random) => Number(Math.sin(3 * a) + random.normal() / 2 > 0)),
    kernel: rbf(0.25),
    formulation: cost(10),
  },
  'no variable near the margin': {
    x: draw(
      22,
      500,
      40,
      (random) => 50 + random.normal() / 4,
      () => 0,
    ).x,
    y: Float64Array.from({ length: 500 }, (_, row) => row % 2),
    kernel: { type: 'polynomial', gamma: 1e-5, coef0: 1, degree: 3 },
    formulation: cost(100),
  },
  'all free variables at once': {
    ...draw(17, 5200, 8, normal, wave),
    kernel: rbf(0.4),
    formulation: { type: 'epsilon-svr', cost: 5, epsilon: 0.01 },
  },
  'short rounded rows': {
    ...draw(18, 8500, 22, (random, column) => random.normal() / (1 + column), ring(0.5)),
    kernel: rbf(0.3),
    formulation: cost(5),
  },
  'a rise to float64': { ...draw(8, 600, 2, normal, ring(1)), kernel: rbf(0.001), formulation: cost(1e7) },
  'a polynomial': {
    ...draw(9, 6000, 4, normal, ring(0.1)),
    kernel: { type: 'polynomial', gamma: 0.5, coef0: 1, degree: 3 },
    formulation: cost(1),
  },
  'nu-SVC': { ...draw(10, 7000, 4, normal, ring(0.2)), kernel: rbf(0.3), formulation: { type: 'nu-svc', nu: 0.1 } },
  'epsilon-SVR': {
    ...draw(11, 5000, 3, normal, wave),
    kernel: rbf(0.5),
    formulation: { type: 'epsilon-svr', cost: 5, epsilon: 0.1 },
  },
  'nu-SVR': { ...draw(12, 4000, 3, normal, wave), kernel: rbf(0.5), formulation: { type: 'nu-svr', cost: 2, nu: 0.2 } },
  'one class': { ...draw(13, 7000, 3, normal, () => 0), kernel: rbf(0.5), formulation: { type: 'one-class', nu: 0.1 } },
  'nearly all outside': {
    ...draw(14, 4200, 2, normal, () => 0),
    kernel: rbf(0.5),
    formulation: { type: 'one-class', nu: 0.95 },
  },
};

/** The entries that each case's trace must have. */
const ROUTES = {
  'active sets and screening': ['working set: sample', 'working set: active set', 'screening', 'product in float32'],
  'working sets': ['working set: worst violators', 'rows from a packed matrix'],
  'equal rows of zeros and ones': ['duplicates merged', 'product in binary'],
  'whole numbers': ['product in int16'],
  'a narrow kernel': ['k-d tree', 'working set: neighbours', 'working set: candidates', 'product over neighbours'],
  'wide dense rows': [
    'working set: worst violators',
    'rows from blocks',
    'rows gathered from a superset',
    'product from cached rows',
  ],
  'rounded rows': ['product in rounded'],
  'long sparse rows': ['rows from an inverted index'],
  'common and rare features': ['rows from an inverted index', 'update'],
  'refinement in float64': ['recompute sums', 'product in float64', 'product by symmetry'],
  'a few rows that are repeated very often': ['duplicates merged', 'working set: all'],
  'few free variables among many bounded ones': ['Newton'],
  'no variable near the margin': ['refine'],
  'all free variables at once': ['working set: free set'],
  'short rounded rows': ['product in rounded', 'recompute sums'],
  'a rise to float64': ['raise the precision'],
  'a polynomial': ['recompute the objective'],
  'nu-SVC': ['working set: growth'],
  'epsilon-SVR': ['working set: active set'],
  'nu-SVR': ['working set: growth'],
  'one class': ['working set: growth'],
  'nearly all outside': ['working set: growth'],
};

function expectOptimal(problem, kernel, fit) {
  const verdict = judgeFit(problem, kernel, fit);
  expect(fit.stop).toBe('converged');
  expect(verdict.gap).toBeLessThan(0.002);
  expect(verdict.biasError).toBeLessThan(0.003);
  expect(verdict.infeasibility).toBeLessThan(1e-9);
  expect(Math.abs(fit.objective / verdict.objective - 1)).toBeLessThan(1e-5);
}

function jobOf({ x, y, formulation }, kernel, fits = [{}]) {
  const positive = formulation.type.endsWith('svc') ? 1 : undefined;
  const task = { kernel, solver: { type: 'smo' }, tolerance: 1e-3, seed: 0 };
  return { x, y, tasks: [{ ...task, fits: fits.map((fit) => ({ formulation, positive, ...fit })) }] };
}

describe.each(Object.entries(CASES))('%s', (name, { x: rows, y, kernel, formulation, form = toDense }) => {
  const problem = { x: form(rows), y, formulation };
  const job = jobOf(problem, kernel);
  const isExpensive = name === 'wide dense rows';

  it('is solved exactly by its routes, with the same bits on any threads and in any memory', async () => {
    const trace = new Trace();
    const [[fit]] = await runLocally(job, { threads: 3 }, trace);
    expect([...trace.entries.keys()]).toEqual(expect.arrayContaining(ROUTES[name]));
    expectOptimal(problem, kernel, fit);
    // With the second size the cache of expensive rows fills up, and with the first there is none.
    for (const memory of isExpensive ? [2 ** 20, 2 ** 23, 2 ** 33] : [2 ** 20])
      expect(await runLocally(job, { threads: 1, memory })).toEqual([[fit]]);
  });

  it('is solved exactly from an earlier fit, with rows held out', async () => {
    const heldOut = Int32Array.from(rows.keys()).filter((row) => row % 5 === 0);
    const [[, fold]] = await runLocally(jobOf(problem, kernel, [{ discard: true }, { start: 0, heldOut }]), {});
    expectOptimal({ ...problem, weights: rows.map((_, row) => Number(row % 5 !== 0)) }, kernel, fold);
  });

  it('is solved exactly on a plain float64 matrix', async () => {
    const [fit] = await runPlainly(job, isExpensive ? 20 : 2);
    expectOptimal(problem, kernel, fit);
  });
});

describe('on a plain float64 matrix', () => {
  const { x, y } = draw(24, 300, 3, normal, ring(1));

  it('SVDD is solved exactly', async () => {
    const problem = { x: toDense(x), y, formulation: { type: 'svdd', nu: 0.2 } };
    const kernel = { type: 'polynomial', gamma: 0.2, coef0: 1, degree: 2 };
    expectOptimal(problem, kernel, (await runPlainly(jobOf(problem, kernel)))[0]);
  });

  it("Platt's SMO is exact too", async () => {
    const problem = { x: toDense(x), y, formulation: cost(2) };
    expectOptimal(problem, rbf(0.5), (await runPlainly(jobOf(problem, rbf(0.5)), 2, platt))[0]);
  });
});

it('solves small tasks side by side', async () => {
  const { x, y } = draw(25, 2000, 4, normal, ring(1));
  const problem = { x: toDense(x), y, formulation: cost(2) };
  const kernels = Array.from({ length: 24 }, (_, k) => rbf(0.1 + k / 20));
  const trace = new Trace();
  const tasks = kernels.flatMap((kernel) => jobOf(problem, kernel).tasks);
  const results = await runLocally({ ...problem, tasks }, { threads: 2 }, trace);
  expect(trace.entries.get('solve side by side').items).toBe(24);
  for (const at of [0, 23]) expectOptimal(problem, kernels[at], results[at][0]);
});

it('follows a narrow valley in few steps', async () => {
  const { x, y } = draw(20, 1500, 8, normal, wave);
  const task = { kernel: rbf(0.1), solver: { type: 'smo' } };
  const [{ stop, iterations }] = await runFits({ x: toDense(x), y }, task, [regress(100, 0.01)]);
  expect(stop).toBe('converged');
  // SMO with no momentum takes 300,000.
  expect(iterations).toBeLessThan(100_000);
});
