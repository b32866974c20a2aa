import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { selectInputs, toInputs } from '../../src/data/dataset.ts';
import { parseDataset } from '../../src/formats/read.ts';
import { parseDate } from '../../src/preprocess/dates.ts';
import { encoderSchema, featureNames, summarizeColumns } from '../../src/preprocess/encoder.ts';
import { encode, fitEncoder, rowsOf } from '../support/tables.ts';

const near = (rows) => rows.map((row) => row.map((value) => expect.closeTo(value, 5)));
const column = (cells) => toInputs(cells.map((a) => ({ a })));

function fitAndEncode(x, options = {}, fresh = x) {
  const notes = [];
  const encoder = fitEncoder(x, { ...options, onNote: (note) => notes.push(note) });
  const rows = rowsOf(encode(encoder, fresh, (note) => notes.push(note)));
  return { encoder, rows, notes: notes.join('\n') };
}

const people = toInputs(
  Array.from({ length: 40 }, (_, row) => ({
    CustomerId: 1000 + 7 * row,
    age: row % 9 ? 20 + row : 'n/a',
    weight: `${50 + row} kg`,
    city: ['Oslo', 'New York City', null][row % 3],
    joined: `${(row % 28) + 1} Mar ${2000 + row}`,
    review: `liked it ${row} times`,
    code: `X-${row}`,
    planet: 'Earth',
    paid: row % 2 === 0,
  })),
);

test('types are inferred, and can be overridden', () => {
  const types = (columns?) =>
    summarizeColumns(fitEncoder(people, { columns }))
      .map(({ type }) => type)
      .join(' ');
  expect(types()).toBe('ignore number number category date text ignore ignore category');
  expect(types({ customerid: 'number', age: 'category', review: 'ignore' })).toBe(
    'number category number category date ignore ignore ignore category',
  );
  expect(() => types({ age: 'numeric' })).toThrow(/no column type/);
});

test('an encoder survives JSON, and encodes a row alone as it does in a batch', () => {
  const { encoder, rows } = fitAndEncode(people);
  const loaded = encoderSchema(JSON.parse(JSON.stringify(encoder)), '');
  expect(rows.map((_, row) => rowsOf(encode(loaded, selectInputs(people, [row])))[0])).toEqual(rows);
  expect([featureNames(encoder).length, summarizeColumns(encoder).at(-1).end]).toEqual([
    rows[0].length,
    rows[0].length,
  ]);
});

test('numbers are imputed by the mean and scaled by the training rows', () => {
  const [x, fresh] = [column([1, null, 3, 8]), column([4, 'NA', 15])];
  expect(fitAndEncode(x, {}, fresh).rows).toEqual(near([[0], [0], [11 / Math.sqrt(26 / 3)]]));
  expect(fitAndEncode(x, { scale: 'range' }, fresh).rows).toEqual(near([[-1 / 7], [-1 / 7], [3]]));
  expect(fitAndEncode(x, { scale: 'none' }, fresh).rows).toEqual([[4], [4], [15]]);
});

test('a stray word is reported with its line, and the column stays one of numbers', async () => {
  const { x } = await parseDataset('a,y\n1,p\n\n2,q\nabout 3,p\n6,q');
  expect(fitAndEncode(x, { scale: 'none' })).toMatchObject({
    rows: [[1], [2], [3], [6]],
    notes: expect.stringMatching(/Line 5, column "a": "about 3"/),
  });
});

test('numbers among recurring words are categories, with a note', () => {
  const { encoder, notes } = fitAndEncode(column(['2', '4', 'more', '2', '4', 'more']));
  expect(featureNames(encoder)).toEqual(['a=2', 'a=4', 'a=more']);
  expect(notes).toMatch(/Row 3.*"more".*category/);
});

test('categories match in any spelling, and an unseen one is noted', () => {
  const { rows, notes } = fitAndEncode(
    column(['Café', 'Aa', 'AA', '', '__proto__']),
    {},
    column(['cafe\u0301.', 'AA', 'N/A', 'tea']),
  );
  expect(rows).toEqual([
    [0, 0, 0, 0, 1],
    [0, 1, 0, 0, 0],
    [1, 0, 0, 0, 0],
    [0, 0, 0, 0, 0],
  ]);
  expect(notes).toMatch(/^Row 4, column "a": "tea" was not seen/);
});

test('too many categories are refused', () => {
  const x = column(Array.from({ length: 30_000 }, (_, row) => `c${row % 10_001}`));
  expect(() => fitEncoder(x)).toThrow(/"a" has more than 10,000 categories/);
});

test('texts get sublinear, smoothed tf-idf of length 1', () => {
  const { encoder, rows } = fitAndEncode(['Red red fox', 'red 猫犬', '']);
  const [fox, red] = [Math.log(4 / 2) + 1, (1 + Math.log(2)) * (Math.log(4 / 3) + 1)];
  expect(encoder.columns[0].words).toEqual(['fox', 'red', '犬', '猫', '猫犬']);
  expect([rows[0], rows[2]]).toEqual(
    near([
      [fox / Math.hypot(fox, red), red / Math.hypot(fox, red), 0, 0, 0],
      [0, 0, 0, 0, 0],
    ]),
  );
});

test("a string kernel gets a table's one column of texts", () => {
  const x = toInputs([
    { n: 1, dna: 'ACG' },
    { n: 2, dna: 'TTA' },
  ]);
  expect(encode(fitEncoder(x, { texts: true }), x)).toEqual(['ACG', 'TTA']);
  expect(() => fitEncoder(people, { texts: true })).toThrow(/reads one column/);
});

describe('dates', () => {
  test('a timestamp is read on every day that exists, and on no other', () => {
    const two = (number) => String(number).padStart(2, '0');
    for (const year of [2023, 2024]) {
      for (let at = 0; at < 12 * 31; at++) {
        const [month, day] = [Math.floor(at / 31), (at % 31) + 1];
        const time = new Date(Date.UTC(year, month, day, 6));
        const read = parseDate(`${year}-${two(month + 1)}-${two(day)}T06:00:00Z`, 'day-first');
        expect(read).toBe(time.getUTCDate() === day ? time.getTime() / 864e5 : NaN);
      }
    }
  });

  test.each([
    ...['2024-03-05', '2024/3/5', '05.03.2024', '5/3/24', '5-Mar-2024', 'March 5th, 2024'].map((text) => [
      text,
      '2024-03-05',
    ]),
    ['2024-03-05 23:59:58', '2024-03-05T23:59:58Z'],
    ['2024-03-05T01:30:00.5+02:00', '2024-03-04T23:30:00.5Z'],
    ['Tue, 05 Mar 2024 12:05 AM', '2024-03-05T00:05Z'],
  ])('%s', (text, iso) => expect(parseDate(text, 'day-first')).toBeCloseTo(Date.parse(iso) / 864e5, 9));

  test.each(['2023-02-29', '2024-13-01', '1.2.3', '5 apples 2024', '10 20 30', '2024-03-05 noon'])(
    '%s is none',
    (text) => expect(parseDate(text, 'day-first')).toBeNaN(),
  );

  test('the order is learnt from the column, and a guess is noted', () => {
    const iso = column(['2024-02-01', '2024-02-13']);
    expect(fitAndEncode(column(['01/02/2024', '13/02/2024']), {}, column(['01/02/2024']))).toMatchObject({
      rows: [fitAndEncode(iso).rows[0]],
      notes: '',
    });
    expect(fitAndEncode(iso, {}, column(['01/02/2024'])).notes).toMatch(/month first.*--date-order/);
  });
});

describe('a matrix', () => {
  const sparseOf = (rows) => {
    const entries = rows.map((row) => [...row.keys()].filter((at) => row[at] !== 0));
    const offsets = [0];
    for (const { length } of entries) offsets.push(offsets.at(-1) + length);
    return toInputs({
      values: rows.flat().filter(Boolean),
      indices: entries.flat(),
      offsets,
      rows: rows.length,
      columns: rows[0].length,
    });
  };

  test('is used as it is by default', () => expect(fitEncoder(toInputs([[1], [2]]))).toBeUndefined());

  test('takes the training ranges, without clipping, and loses constant and new features', () => {
    const { rows, notes } = fitAndEncode(
      sparseOf([
        [0, 5, 10],
        [10, 5, 30],
      ]),
      { scale: 'range' },
      sparseOf([[15, 9, 0, 1]]),
    );
    expect([rows, notes]).toEqual([[[2, 0, -2]], expect.stringMatching(/left out/)]);
  });

  test('is scaled alike when dense, sparse or a table, and a weight counts as copies', () => {
    const row = fc.tuple(fc.array(fc.integer({ min: -2, max: 2 }), { minLength: 3, maxLength: 3 }), fc.nat(3));
    const property = fc.property(fc.array(row), fc.constantFrom('standard', 'range'), (drawn, scale) => {
      const weighted = [...drawn, [[1, 2, 3], 1], [[2, 3, 4], 2]];
      const [rows, weights] = [weighted.map(([cells]) => cells), Float64Array.from(weighted, ([, weight]) => weight)];
      const copies = toInputs(weighted.flatMap(([cells, weight]) => Array(weight).fill(cells)));
      const expected = near(fitAndEncode(copies, { scale }, toInputs(rows)).rows);
      for (const x of [toInputs(rows), sparseOf(rows), toInputs(rows.map(([a, b, c]) => ({ a, b, c })))]) {
        expect(fitAndEncode(x, { scale, weights }).rows).toEqual(expected);
      }
    });
    fc.assert(property, { seed: 6, numRuns: 50 });
  });

  test('stays sparse when it is wide', () => {
    const x = toInputs({ values: [4, 2], indices: [0, 4999], offsets: [0, 1, 2], rows: 2, columns: 5000 });
    expect([...encode(fitEncoder(x, { scale: 'standard' }), x).values]).toEqual([2, 2]);
  });
});

test('a column of ones and blanks is a category', () => {
  expect(featureNames(fitEncoder(column([1, null, 1])))).toEqual(['a=', 'a=1']);
});

test('a number with two readings is read as in training', () => {
  expect(fitAndEncode(column(['0,5', '2,25']), { scale: 'none' }, column(['1,250'])).rows).toEqual([[1.25]]);
});

test('other spellings of a category do not make it a text', () => {
  const remarks = ['nest not seen', 'no blood sample', 'not enough blood'];
  const cells = remarks.flatMap((remark) => [remark, remark.replaceAll(' ', '\u00a0'), remark.toUpperCase()]);
  expect(summarizeColumns(fitEncoder(column(cells)))[0].type).toBe('category');
});
