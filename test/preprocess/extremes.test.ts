import { expect, test } from 'vitest';
import { toInputs } from '../../src/data/dataset.ts';
import { evaluate, loadModel, train } from '../../src/index.ts';
import { encode, fitEncoder, makeRecords, rowsOf } from '../support/tables.ts';

const scaleOf = (cell, options = {}, rows = 500) =>
  fitEncoder(toInputs(makeRecords(rows, (row, random) => ({ a: cell(row, random) }))), options).columns[0];

test.each([
  (_, random) => random.normal(),
  (_, random) => -Math.log(random.uniform()),
  (_, random) => Math.exp(random.normal()),
  (row, random) => (row % 20 ? 0 : 100 * random.uniform()),
  (row) => 10 ** (row % 4),
  (row) => Number(row % 100 === 0),
  (_, random) => 1 + random.below(999),
])('a well-behaved column is standardised: %#', (cell) =>
  expect(scaleOf(cell)).toEqual(scaleOf(cell, { scale: 'standard' })),
);

test.each([
  [[-9999], 20],
  [[-99], 50],
  [[999], 2],
  [[32_767], 10],
  [[-9999, 9999], 10],
  [[-9999, -8888], 10],
])('the codes %j, in one row of %i, are missing values', (codes, every) => {
  const cell = (code) => (row, random) => {
    const value = 48 + 7 * random.normal();
    return row % every ? value : code(row / every);
  };
  for (const rows of [300, 10_000]) {
    const { fill, center, spread } = scaleOf(
      cell(() => null),
      {},
      rows,
    );
    const found = scaleOf(
      cell((k) => codes[k % codes.length]),
      {},
      rows,
    );
    expect(found).toMatchObject({ fill, center, spread, missingCodes: codes, tails: undefined });
  }
});

test('a code among a few ratings is found by its look, and a stated scale is kept to', () => {
  const cell = (row) => (row % 11 ? 1 + (row % 5) : 99);
  expect(scaleOf(cell).missingCodes).toEqual([99]);
  expect(scaleOf(cell, { scale: 'standard' }).missingCodes).toBeUndefined();
});

const amountOf = (row, random) => (row % 100 === 7 ? 1e6 * (1 + random.uniform()) : 100 + 20 * random.normal());

test('extreme values keep their order and stay far out, and the others are standardised', () => {
  const encoder = fitEncoder(toInputs(makeRecords(500, (row, random) => ({ a: amountOf(row, random) }))));
  const features = rowsOf(encode(encoder, toInputs([-1e9, 80, 120, 1e3, 1e6, 1e9].map((a) => ({ a }))))).flat();
  expect(features).toEqual(features.toSorted((a, b) => a - b));
  expect(features.slice(1, 3)).toEqual([expect.closeTo(-1, 0), expect.closeTo(1, 0)]);
  expect(Math.min(-features[0], features[3])).toBeGreaterThan(6);
});

test('a one-class model sees both a value far from the usual ones and one beyond the extremes', async () => {
  const rows = makeRecords(500, (row, random) => ({ a: amountOf(row, random), b: random.normal() }));
  const model = await loadModel((await train('one-class', { rows }, { nu: 0.05 })).toBytes());
  expect(model.predict([100, 400, 1.5e6, 1e9].map((a) => ({ a, b: 0 })))).toEqual([1, -1, -1, -1]);
});

test.each(['linear', 'rbf'])('a %s classifier is nearly as good with codes and extremes as without', async (kernel) => {
  const make = (spoil) => (row, random) => {
    const [a, b] = [random.normal(), random.normal()];
    return { a: row % 10 === 3 ? (spoil ? -999 : null) : a, b: spoil && row % 100 === 7 ? 1e5 + row : b, y: a + b > 0 };
  };
  const accuracy = async (spoil) => {
    const model = await train('classify', { rows: makeRecords(500, make(spoil)), target: 'y' }, { kernel });
    return evaluate(model, { rows: makeRecords(1000, make(spoil), 2), target: 'y' }).accuracy;
  };
  expect(await accuracy(true)).toBeGreaterThan((await accuracy(false)) - 0.035);
});

test('a linear regression extrapolates along extremes that its target follows, and sets aside those that it does not', async () => {
  const real = makeRecords(500, (row, random) => ({ a: amountOf(row, random) })).map(({ a }) => ({ a, y: 3 * a }));
  const options = { kernel: 'linear', epsilon: 0.001, cost: 10 };
  expect((await train('regress', { rows: real, target: 'y' }, options)).predictOne({ a: 1e7 }) / 3e7).toBeCloseTo(1, 2);
  const typos = real.map(({ a, y }) => ({ a, y: a > 1e5 ? 300 : y }));
  expect((await train('regress', { rows: typos, target: 'y' }, options)).predictOne({ a: 180 }) / 540).toBeCloseTo(
    1,
    2,
  );
});
