import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parseNumber } from '../../src/data/cells.ts';
import { ColumnBuilder } from '../../src/data/column-builder.ts';
import { checkDataset, subset, toDataset, toInputs, toUnlabelled } from '../../src/data/dataset.ts';
import { cellAt, numbersOf } from '../../src/data/table.ts';
import { cellsOf, rowsOf } from '../support/tables.ts';

test('every form of a matrix gives the same rows', () => {
  const rows = [
    [1, 0],
    [0, 2],
  ];
  const dense = { values: new Uint8Array([1, 0, 0, 2]), rows: 2, columns: 2 };
  const sparse = { values: [1, 2], indices: [0, 1], offsets: [0, 1, 2], rows: 2, columns: 2 };
  for (const x of [rows, rows.map((row) => Float32Array.from(row)), dense, sparse])
    expect(rowsOf(toInputs(x))).toEqual(rows);
});

test('records keep the type of their labels, and lose the rows that have none', () => {
  const rows = [
    { a: 1, w: 2, y: '1' },
    { a: 2, w: 1, y: null },
    { b: 'x', w: 0, y: 'NA' },
  ];
  const data = toDataset({ rows, target: 'y', weights: 'w' });
  expect(cellsOf(data.x)).toEqual({ a: [1, ''], b: ['', 'x'] });
  expect([data.y, [...data.weights], data.notes]).toEqual([['1', 'NA'], [2, 0], ['Left out 1 row without a target.']]);
  expect(toDataset(data)).toBe(data);
  expect(subset(data, [1]).y).toEqual(['NA']);
  expect(cellsOf(toUnlabelled({ rows, target: 'y' }).x)).toEqual({ a: [1, 2, ''], w: [2, 1, 0], b: ['', '', 'x'] });
});

test("a caller's matrix is checked again after it has changed", () => {
  const x = { values: new Float64Array(1), rows: 1, columns: 1 };
  toInputs(x);
  x.values[0] = Infinity;
  expect(() => toInputs(x)).toThrow(/Infinity/);
});

const sparse = (indices, columns = 3) => ({ values: [1, 2], indices, offsets: [0, 2], rows: 1, columns });
const loop = { y: 1, self: {} };
loop.self = loop;

test.each([
  [{ x: [[1, 2], [3]], y: [0, 1] }, /Row 2 has 1 value, but row 1 has 2/],
  [{ x: [[1, NaN]], y: [0] }, /Row 1, column 2: NaN/],
  [{ x: [[1, '2']], y: [0] }, /column 2: "2" is not a finite number/],
  [{ x: [1, 2], y: [0, 1] }, /a row must be an array/],
  [{ x: ['a', 2], y: [0, 1] }, /Row 2 is 2/],
  [{ x: { values: [1], rows: 2, columns: 1 }, y: [0, 1] }, /needs 2 values/],
  [{ x: sparse([1, 0]), y: [0] }, /indices must rise/],
  [{ x: sparse([0, 3]), y: [0] }, /index 3/],
  [{ x: sparse([0, 1], 2e9), y: [0] }, /limit/],
  [{ x: [[1]], y: [0, 1] }, /1 row but 2 labels/],
  [{ x: [[1], [2]], y: [0, NaN] }, /Row 2 has the label NaN/],
  [{ x: [[1], [2]], y: [1, '1'] }, /Row 2 has the string "1"/],
  [{ x: [[1]], y: [1], weights: [0] }, /Every weight is 0/],
  [{ x: [], y: [] }, /no rows/],
  [{ rows: [{ a: Infinity, y: 1 }], target: 'y' }, /Row 1, column "a"/],
  [{ rows: [{ a: 1 }, null], target: 'a' }, /Row 2 is null/],
  [{ rows: [loop], target: 'y' }, /nested too deeply/],
  [undefined, /must be \{ x, y \}/],
])('refuses bad data %#', (data, message) => expect(() => toDataset(data)).toThrow(message));

test.each([
  ['1,234.5', 1234.5],
  ['1.234,5', 1234.5],
  ["1'234'567", 1234567],
  ['1\u202f234,5', 1234.5],
  ['12,34,567', 1234567],
  ['0,123', 0.123],
  ['−1.5E3', -1500],
  ['-$5', -5],
  ['(5.00)', -5],
  ['5-', -5],
  ['7 €', 7],
  ['1.1%', 0.011],
  ['１２', 12],
  ...['', '-', '.', '0x10', '1e999', 'Infinity', '1,2,3', '1.2.3', '3-4', '1e'].map((text) => [text, NaN]),
])('reads %j as %d', (text, number) => expect(parseNumber(text, '.')).toBe(number));

test('any double is read back exactly', () =>
  fc.assert(
    fc.property(fc.double({ noNaN: true, min: -1e20, max: 1e20 }), fc.nat(18), (number, digits) => {
      for (const text of [String(number), number.toFixed(digits)]) {
        expect([parseNumber(text, '.'), parseNumber(text.replace('.', ','), ',')]).toEqual([
          Number(text),
          Number(text),
        ]);
      }
    }),
    { seed: 5, numRuns: 500 },
  ));

test('a long column of numbers keeps its values and its stray words', () => {
  const cells = Array.from({ length: 2000 }, (_, row) =>
    row % 7 === 3 && row > 300 ? `w${row}` : row === 5 ? 'NA' : `${row},5`,
  );
  const builder = new ColumnBuilder();
  for (const cell of cells) builder.push(cell);
  const column = builder.finish('a');
  const read = Array.from(numbersOf(column), (number, row) => (Number.isNaN(number) ? cellAt(column, row) : number));
  expect(read).toEqual(cells.map((cell, row) => (cell.includes(',') ? row + 0.5 : cell)));
  expect(column.texts.length).toBeLessThan(300);
});

test.each([
  ['records', { rows: Array.from({ length: 30_000 }, (_, a) => ({ a, b: 'abc'[a % 3], y: a % 2 })), target: 'y' }],
  ['arrays', { x: Array.from({ length: 30_000 }, (_, a) => [a, 1, 2]), y: new Float64Array(30_000) }],
])('many %s are checked with pauses', (_, data) => {
  expect([...checkDataset(data)].length).toBeGreaterThan(5);
});
