import { describe, expect, test } from 'vitest';
import { toInputs } from '../../src/data/dataset.ts';
import { evaluate, parseDataset, split, train, trainClassifier } from '../../src/index.ts';
import { parseDuration } from '../../src/preprocess/durations.ts';
import { featureNames } from '../../src/preprocess/encoder.ts';
import { csvOf, encode, fitEncoder, makeRecords, rowsOf } from '../support/tables.ts';

const pad = (number, width) => String(number).padStart(width, '0');
const pick = (random, items) => items[random.below(items.length)];
const words = (prefix, count) =>
  Array.from({ length: count }, (_, k) => prefix + String.fromCharCode(97 + (k % 26), 97 + k / 26));

/** How a column is read from a file in which it follows a column of noise. */
async function inferred(name, cell, { rows = 300, ...options } = {}) {
  const records = makeRecords(rows, (row, random) => ({
    noise: random.normal(),
    [name]: cell(row, random),
    y: row % 2,
  }));
  const notes = [];
  const { x } = await parseDataset(csvOf(records));
  const { type, reason } = fitEncoder(x, { ...options, onNote: (note) => notes.push(note) }).columns[1];
  return { type: reason ?? type, noted: notes.some((note) => note.includes(`"${name}"`)) };
}

test.each([
  ['row number', 'sample_no', (row) => row + 1],
  ['row number', 'k', (row) => 50_000 + row],
  ['row number', 'k', (row) => `${300 - row}.0`],
  ['row number', 'k', (row) => row + Math.floor(row / 3)],
  ['row number', 'k', (row) => 1 + (row % 100)],
  ['row number', 'OrderNumber', (row) => 1000 + 10 * row],
  ['row number', 'sample_no', (row) => 1601 + row],
  ['identifier', 'customer_id', (_, random) => random.below(1e9)],
  ['identifier', 'ticket', (row) => `order ${7 * row}`],
  ['identifier', 'mail', (row) => `user${row}@example.org`],
  ['category', 'depot', (_, random) => pad(17 * random.below(40), 5)],
  ['category', 'store', (_, random) => pad(1 + random.below(30), 3)],
  // The first codes have no leading zero, so the reader has begun to keep numbers.
  ['category', 'zip', (row, random) => (row < 40 ? 20_000 + row : pad(900 + 25 * random.below(40), 5))],
])('%s, with a note: %s %#', async (type, name, cell) =>
  expect(await inferred(name, cell)).toEqual({ type, noted: true }),
);

test.each([
  ['number', 'year', (row) => 1700 + row],
  ['number', 'Jahr', (row) => 1720 + row],
  ['number', 'day', (row) => 1 + row],
  ['number', 'dose', (row) => 5 * row],
  ['number', 'score', (row) => Math.floor(row / 3)],
  ['number', 'h', (row) => pad(row % 24, 2)],
  ['number', 'm', (row) => pad(1 + (row % 12), 2)],
  ['number', 'departs', (_, random) => pad(random.below(24), 2) + pad(15 * random.below(4), 2)],
  ['number', 'cents', (_, random) => pad(random.below(50_000), 7)],
  ['duration', 'lap', (_, random) => `${random.below(70)}:${pad(random.below(60), 2)}`],
  ['duration', 'wait', (_, random) => `${random.below(9)}h ${random.below(60)}m`],
  ['duration', 'wait', (_, random) => `${1 + random.below(50)} ${pick(random, ['min', 'hours', 'days'])}`],
  ['duration', 'span', (_, random) => `PT${random.below(9)}H${random.below(60)}M`],
  ['vector', 'e', (_, random) => `[${random.normal()}  ${random.normal()}\n ${random.normal()}]`],
  ['vector', 'place', (_, random) => `(${random.normal().toFixed(3)}, ${random.normal().toFixed(3)})`],
  ['vector', 'e', (_, random) => [0, 1, 2].map(() => random.uniform().toFixed(2)).join(';')],
  ['vector', 'pixels', (_, random) => Array.from({ length: 9 }, () => random.below(99)).join(' ')],
  [
    'tags',
    'genres',
    (_, random) =>
      random
        .shuffle(words('g', 8))
        .slice(0, 1 + random.below(3))
        .join('|'),
  ],
  [
    'tags',
    'genres',
    (_, random) =>
      random
        .shuffle(words('g', 8))
        .slice(0, 1 + random.below(3))
        .join(', '),
  ],
  [
    'tags',
    'genres',
    (_, random) =>
      `['${random
        .shuffle(words('g', 8))
        .slice(0, 1 + random.below(3))
        .join("', '")}']`,
  ],
  ['tags', 'items', (_, random) => `[${Array.from({ length: random.below(4) }, () => random.below(20))}]`],
  ['category', 'city', (_, random) => pick(random, ['Austin, TX', 'Dallas, TX', 'Salem, OR', 'New York, NY'])],
  ['text', 'product', (_, random) => `${pick(random, words('a', 60))} ${pick(random, words('n', 90))}`],
  ['text', 'product', (_, random) => `${pick(random, words('a', 10))}_${pick(random, words('n', 12))}`],
  [
    'text',
    'burmese',
    (_, random) => Array.from({ length: 9 }, () => String.fromCharCode(0x1000 + random.below(30))).join(''),
  ],
])('%s: %s %#', async (type, name, cell) => expect(await inferred(name, cell)).toEqual({ type, noted: false }));

test('a row number is found after a split has shuffled the rows, and is data when it is alone', async () => {
  const rows = makeRecords(200, (row, random) => ({ a: random.normal(), k: 1000 + row, y: row < 100 }));
  const model = await trainClassifier(split({ rows, target: 'y' }).train);
  expect(model.data.encoder.columns[1]).toMatchObject({ type: 'ignore', reason: 'row number' });
  const curve = makeRecords(200, (x) => ({ unit: 'cm', x, y: Math.sin(x / 30) }));
  const fitted = await train('regress', { rows: curve, target: 'y' }, { cost: 10 });
  expect([fitted.training.notes, evaluate(fitted, { rows: curve, target: 'y' }).r2 > 0.95]).toEqual([[], true]);
});

test.each([
  ['01:23:45', 5025],
  ['1:30', 5400],
  ['0:01.5', 1.5],
  ['3 days 04:00:00', 273_600],
  ['3 days, 4:00:00.25', 273_600.25],
  ['-1 days +23:00:00', -3600],
  ['-1 day, 23:00:00', -3600],
  ['-0:00:30', -30],
  ['2.03:00:00', 183_600],
  ['-1h30m', -5400],
  ['1 hour and 5 Minutes', 3900],
  ['1,5 h', 5400],
  ['250ms', 0.25],
  ['P1DT2M3.5S', 86_523.5],
  ['12:15 AM', 900],
  ['2:30 pm', 52_200],
  ...['12 kg', '5', '1:75', 'soon', '3 dogs', 'p', ''].map((text) => [text, NaN]),
])('the duration %j is %d seconds', (text, seconds) => expect(parseDuration(text)).toBe(seconds));

const column = (cells) => toInputs(cells.map((a) => ({ a })));
const encoded = (cells, fresh, options = {}) =>
  rowsOf(encode(fitEncoder(column(cells), { scale: 'none', ...options }), column(fresh)));

test('minutes and seconds are told from hours and minutes by the column', () => {
  expect(encoded(['59:30', '1:02:00'], ['10:30'])).toEqual([[630]]);
  expect(encoded(['08:30', '17:45'], ['10:30', '10:30:15'])).toEqual([[37_800], [37_815]]);
});

test('true and false are read in any spelling, in both directions', () => {
  const spellings = ['TRUE', 'yes', 'Y', '1', 1, true, 'False', 'NO', 'f', '0.0', 0, false];
  const bits = spellings.map((_, at) => Number(at < 6));
  expect(encoded([0, 1, 1], spellings)).toEqual(bits.map((bit) => [bit]));
  expect(encoded(['True', 'False'], spellings)).toEqual(bits.map((bit) => [1 - bit, bit]));
  expect(featureNames(fitEncoder(column(['yes', 'yes', '1', 'TRUE', 'no', 'no', '0'])))).toEqual(['a=no', 'a=yes']);
  expect(featureNames(fitEncoder(column(['Y', 'N', 'T'])))).toHaveLength(3);
  expect(encoded([0, 1, 5], ['yes'])).toEqual([[2]]);
});

describe('lists', () => {
  test('a vector is scaled as its numbers would be in columns, however it is written', () => {
    const vectors = makeRecords(30, (_, random) => [random.normal(), 5 + random.uniform(), -random.uniform()]);
    const apart = toInputs(vectors.map(([a, b, c]) => ({ a, b, c })));
    const wanted = rowsOf(encode(fitEncoder(apart), apart));
    const forms = [(v) => v, (v) => Float64Array.from(v), JSON.stringify, (v) => `{${v}}`, (v) => v.join(' ')];
    for (const trained of forms) {
      for (const given of forms)
        expect(encoded(vectors.map(trained), vectors.map(given), { scale: 'auto' })).toEqual(wanted);
    }
  });

  test('a vector of another length is missing, with a note, and one that was cut short is refused', () => {
    const notes = [];
    const encoder = fitEncoder(column(['[1.5, 2]', '[2.5, 4]']), { scale: 'none' });
    expect(rowsOf(encode(encoder, column(['[1, 2, 3]', '']), (note) => notes.push(note)))).toEqual([
      [2, 3],
      [2, 3],
    ]);
    expect(notes).toEqual([expect.stringMatching(/^Row 1.*not a list of 2 numbers/)]);
    expect(() => fitEncoder(column(['[0.1 0.2 ... 0.8 0.9]', '[0.3 0.2 ... 0.1 0.9]']))).toThrow(/cut short/);
  });

  test('tags are a set', () => {
    const fresh = [['b', 'a'], 'a|b', "['new', 'b', 'b']", [], null];
    expect(encoded([['a'], ['b', 'a'], []], fresh)).toEqual([
      [1, 1],
      [1, 1],
      [0, 1],
      [0, 0],
      [0, 0],
    ]);
  });
});

describe('one class', () => {
  const reading = (random) => ({ a: random.normal(), b: random.normal() });
  const outliers = async (make, change) => {
    const rows = makeRecords(600, (row, random) => ({ ...reading(random), c: make(row, random) }));
    const model = await train('one-class', split({ rows: rows.slice(0, 500), target: 'b' }).train, { nu: 0.05 });
    const fresh = rows.slice(500).map((record) => ({ ...record, ...change }));
    return model.predict(fresh).filter((side) => side < 0).length;
  };

  test.each([
    [() => 0, 1],
    [() => 0.5, 0.6],
    [() => 230_000, 200_000],
    [() => 'ok', 'fault'],
    [() => false, 'yes'],
    [(row) => ['north', 'south'][row % 2], 'west'],
  ])('sees a change in a column that was steady: %#', async (make, c) => {
    expect(await outliers(make)).toBeLessThan(15);
    expect(await outliers(make, { c })).toBe(100);
  });

  test.each([
    (row) => new Date(1.7e12 + 60_000 * row),
    (row, random) => 1.7e9 + 60 * row + random.below(50),
    (row) => 1.7e12 + 1000 * row,
    (row) => row / 4,
    (row) => `${pad(Math.floor(row / 60), 2)}:${pad(row % 60, 2)}:00`,
  ])('takes the passing of time for no novelty: %#', async (make) => expect(await outliers(make)).toBeLessThan(15));
});
