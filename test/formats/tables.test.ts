import { readFileSync } from 'node:fs';
import fc from 'fast-check';
import { describe, expect, test, vi } from 'vitest';
import { csvLine } from '../../src/formats/csv-line.ts';
import * as csvNumbers from '../../src/formats/csv-numbers.ts';
import { parseDataset } from '../../src/formats/read.ts';
import { readPlain, rowsOf } from '../support/tables.ts';

describe('one table, as people save it', () => {
  const x = { size: [1.5, -0.25, 1200, 3], colour: ['red', 'dark blue', 'red', 'dark blue'] };
  const y = ['a', 'b', 'a', 'b'];
  const plain = 'size,colour,kind\n1.5,red,a\n-0.25,dark blue,b\n1200,red,a\n3,dark blue,b\n';
  const semicolons = plain.replaceAll(',', ';');
  const records = y.map((kind, row) => ({ size: x.size[row], colour: x.colour[row], kind }));
  const arff =
    "% note\n@RELATION r\n@attribute size real\n@attribute 'colour' {red, 'dark blue'}\n@attribute kind{a,b}\n@data\n";

  test.each(
    Object.entries({
      plain,
      tabs: plain.replaceAll(',', '\t'),
      bars: plain.replaceAll(',', '|'),
      blanks: plain.replaceAll(',', '   ').replaceAll('dark blue', '"dark blue"'),
      'decimal commas': semicolons.replaceAll('.', ',').replace('1200', '1.200'),
      'thousands commas': plain.replace('1200', '"1,200"'),
      'a declared separator': `sep=;\n${semicolons}`,
      'a byte-order mark and mixed line ends': `\ufeff${plain.replace('\n', '\r\n').replace('a\n', 'a\r').trim()}`,
      'UTF-16': Buffer.from(`\ufeff${plain}`, 'utf16le'),
      'padded quotes': plain.replace(/[^,\n]+/g, ' "$&" '),
      'empty rows': plain.replace('b\n', 'b\n\n  \n,,\n'),
      'a separator after each row': plain.replaceAll('\n', ',\n'),
      'a title': `Fruit report,,\n\n${plain}`,
      'padded comments': `# made by hand,,\n${plain}`,
      comments: `# made, by hand\n${plain.replace('b\n', 'b\n# more\n')}`,
      'a row of units': plain.replace('\n', '\ncm,,\n'),
      'a repeated header': plain.replace('b\n', 'b\nsize,colour,kind\n'),
      'totals and a remark': `${plain}Total,2,2\nSource: the shop\n`,
      JSON: JSON.stringify(records, null, 2),
      'JSON in a wrapper': JSON.stringify({ version: 1, data: records }),
      'JSON by column': JSON.stringify({ ...x, kind: y }),
      'JSON as arrays': JSON.stringify({ columns: ['size', 'colour', 'kind'], data: records.map(Object.values) }),
      'JSON Lines': records.map((record) => JSON.stringify(record)).join('\n\n'),
      ARFF: `${arff}1.5,red,a\n-0.25, 'dark blue', b % note\n{0 1200}\n{0 3, 1 "dark blue", 2 b}`,
    }),
  )('%s', async (_, source) => {
    expect(await readPlain(source)).toMatchObject({ x, y, target: 'kind' });
  });
});

test.each(['xlsx', 'parquet'])('%s, written by another program', async (extension) => {
  const bytes = readFileSync(new URL(`../fixtures/tables/fruit.${extension}`, import.meta.url));
  const { x, y } = await readPlain(bytes);
  expect(x).toEqual({
    count: [1, 2, 3, 4, 5, 6],
    size: [1.5, '', -2.25, 4, 0.125, 7],
    colour: ['red', 'blue', '', 'red', 'blue', 'red'],
    seen: [13, 14, 15, 16, 17, 18].map((day) => `2024-01-${day}`),
    ripe: ['true', 'false', 'true', 'false', 'true', 'false'],
  });
  expect(y.join('')).toBe('ababab');
  await expect(parseDataset(bytes.subarray(0, 900))).rejects.toMatchObject({ code: 'invalid-data' });
});

test.each([
  ['1,5;2,5;x\n3,5;4,5;y', { 'column 1': [1.5, 3.5], 'column 2': [2.5, 4.5] }],
  ['1,5 2,5 1\n3,5 4,5 2', { 'column 1': [1.5, 3.5], 'column 2': [2.5, 4.5] }],
  ['1, 2, 1\n4, 7, 2', { 'column 1': [1, 4], 'column 2': [2, 7] }],
  ['?,2,x\n3,4,y\n5,6,x', { 'column 1': ['?', 3, 5], 'column 2': [2, 4, 6] }],
  ['2024-01-01 12:30,5\n2024-01-02 12:30,6', { 'column 1': ['2024-01-01 12:30', '2024-01-02 12:30'] }],
  ['0,1,2\n0.5,0.25,1\n0.1,0.2,0', { 0: [0.5, 0.1], 1: [0.25, 0.2] }],
  ['"a" "b"\n"1" 5 x\n"2" 6 y', { index: [1, 2], a: [5, 6] }],
  ['Report,\nx,1\ny,2', { 'column 1': ['x', 'y'] }],
  ['a,a,,y\n1,2,3,4', { a: [1], 'a (2)': [2], 'column 3': [3] }],
  ['place,y\nTotal,1\nNorth,2\nTotal,3', { place: ['Total', 'North', 'Total'] }],
  ['[{"a":NaN,"b":{"c":"NaN"},"y":1}]', { a: [''], 'b.c': ['NaN'] }],
])('finds the header and the columns of %j', async (text, x) => expect((await readPlain(text)).x).toEqual(x));

test('label<TAB>text has its label first, and quotes that are just characters', async () => {
  const { x, y } = await readPlain('ham\t"Hello, she said\nspam\tWin, now\nham\t"No" thanks, Bob\nham\tBye, now');
  expect(y).toEqual(['ham', 'spam', 'ham', 'ham']);
  expect(x['column 2']).toEqual(['"Hello, she said', 'Win, now', '"No" thanks, Bob', 'Bye, now']);
});

test('a number with two readings is noted, and an option decides it', async () => {
  const text = 'a;y\n1,250;1\n2,500;2';
  expect(await readPlain(text)).toMatchObject({
    x: { a: [1.25, 2.5] },
    notes: expect.stringMatching(/"1,250".*--decimal/),
  });
  expect((await readPlain(text, { decimal: '.' })).x).toEqual({ a: [1250, 2500] });
});

test('another encoding is read only when it is named', async () => {
  const bytes = Uint8Array.from([...Buffer.from('a,y\n1,'), 0x80, 0xe9]);
  await expect(parseDataset(bytes)).rejects.toThrow(/--encoding/);
  expect((await readPlain(bytes, { encoding: 'windows-1252' })).y).toEqual(['€é']);
});

describe('labels', () => {
  const labels = async (cells, options?) =>
    (await readPlain(`a,y\n${cells.map((cell) => `1,${cell}`).join('\n')}`, options)).y;

  test('NA is a label among texts, and missing among numbers', async () => {
    expect(await labels(['EU', 'NA', '', 'None'])).toEqual(['EU', 'NA', 'None']);
    expect(await readPlain('a,y\n1,5\n2,NA\n3,\n4,6')).toMatchObject({
      y: [5, 6],
      notes: expect.stringMatching(/Left out 2 rows/),
    });
  });

  test('codes keep their zeros', async () => expect(await labels(['007', '12'])).toEqual(['007', '12']));

  test('a stray word among numbers is refused, unless the column is declared a category', async () => {
    await expect(labels([1, 2, 'oops', 1])).rejects.toThrow(/Line 4, column "y": "oops"/);
    expect(await labels([1, 2, 'oops'], { columns: { y: 'category' } })).toEqual(['1', '2', 'oops']);
  });
});

test.each([
  ['a,b,y\n1,2,3\n4,5\n6,7,8', {}, /Line 3 has 2 cells, but the header has 3/],
  ['a,b,y\n"1\n1",2,3\n4,5,6,7\n6,7,8', {}, /Line 4 has 4 cells/],
  ['1,2\n1,2,3\n4,5,6', {}, /Line 1 has 2 cells/],
  ['a,b,y\n1,2,3\n4,5,6\n7', {}, /Line 4 has 1 cell/],
  ['a,b,y\n1,2,3\n1,2,3\n4,"5,6\n7,8,9', {}, /Line 4 has a quote/],
  ['a,b,y\n', {}, /no rows/],
  ['a,b,y\n1,2,3', { target: 'z' }, /no column "z".*"a", "b", "y"/],
  ['a,b,y\n1,2,3', { columns: { z: 'number' } }, /no column "z"/],
  ['a,b,y\n1,2,3', { traget: 'y' }, /"traget" is not an option/],
  ['a,w,y\n1,-2,3', { weights: 'w' }, /Line 2 has the weight -2/],
  ['{"a":1}\n{"a":}', {}, /Line 2 is not valid JSON/],
  ['@relation r\n@attribute a numeric\n@attribute y {p}\n@data\n1,,p,q', {}, /Line 5 has 3 values for 2/],
  ['@relation r\n@attribute a relational', {}, /Line 2.*"relational"/],
  ['\x7fELF'.padEnd(50, '\0'), {}, /not text/],
])('refuses %j with %j', (text, options, message) => expect(parseDataset(text, options)).rejects.toThrow(message));

test('a table that is too wide is refused', () =>
  expect(parseDataset(`${'1,'.repeat(100_001)}1\n`)).rejects.toMatchObject({ code: 'too-large' }));

test('quoted line breaks are carried from block to block', async () => {
  const texts = Array.from({ length: 3000 }, (_, row) => `${row} "said",\n${'so\n'.repeat(row % 30)}end`);
  const { x, y } = await readPlain(`text,y\n${texts.map((text, row) => csvLine([text, row])).join('')}`);
  expect([x.text, y]).toEqual([texts, [...texts.keys()]]);
});

describe('CSV that is written', () => {
  test('is read back', () => {
    const cell = fc.string({ unit: fc.constantFrom(...'a,;"\n\té'), maxLength: 6 }).map((text) => `x${text}x`);
    const property = fc.asyncProperty(fc.array(fc.tuple(cell, cell), { minLength: 2 }), async (rows) => {
      const { x, y } = await readPlain([['first', 'second'], ...rows].map(csvLine).join(''), { target: 'second' });
      expect(y.map((label, row) => [x.first[row], label])).toEqual(rows);
    });
    return fc.assert(property, { seed: 3 });
  });

  test('holds no formula, and leaves numbers and lone signs alone', () => {
    expect(csvLine(['=1+1', '@a', '+a', '-1+1', ' =a', '\tx', 'a;=b'])).toBe(
      `'=1+1,'@a,'+a,'-1+1,' =a,"'\tx","a;=b"\n`,
    );
    expect(csvLine(['-1', '+1.5', '-', -2, true, undefined])).toBe('-1,+1.5,-,-2,true,\n');
  });
});

test('texts that never repeat are all kept', async () => {
  const names = Array.from({ length: 20_000 }, (_, row) => (row === 19_000 ? '' : `n${row % 18_000}`));
  expect((await readPlain(`name,y\n${names.map((name) => ` ${name},1\n`).join('')}`)).x.name.join()).toBe(names.join());
});

test('a table of kernel values becomes a matrix', async () => {
  expect(rowsOf((await parseDataset('4,6,a\n6,9,b', { precomputed: true })).x)).toEqual([
    [4, 6],
    [6, 9],
  ]);
});

test('a header of words above words is a guess, and is noted', async () => {
  expect((await readPlain('a,y\np,q\nr,q')).notes).toMatch(/--no-header/);
  expect((await readPlain('a,y\np,q\nr,q', { target: 'y' })).notes).toBe('');
});

test.each([
  [',', '.'],
  [';', ','],
  ['\t', '.'],
])('long columns of numbers read alike with and without quotes: %j %j', async (separator, decimal) => {
  const odd = [
    '',
    'NA',
    ' 7 ',
    '1.5e-3',
    '2e5',
    '1.5e',
    '-',
    '007',
    '-0.25',
    '12345678901234567',
    '0.1234567890123456789',
    '3 kg',
    '+5',
    '1.5e999',
    '2é東😀',
  ];
  const rows = Array.from({ length: 12_000 }, (_, row) => [
    (row % 50 ? String(Math.sin(row)).slice(0, 3 + (row % 9)) : odd[(row / 50) % odd.length]).replace('.', decimal),
    row % 7 ? 'red' : '',
    String(row),
  ]);
  const spy = vi.spyOn(csvNumbers, 'splitNumbers');
  const read = (cell) => readPlain([['a', 'b', 'y'], ...rows].map((row) => row.map(cell).join(separator)).join('\n'));
  const plain = await read((text) => text);
  expect(spy.mock.results.some(({ value: [row] }) => typeof row[0] === 'number')).toBe(true);
  spy.mockRestore();
  expect(plain).toEqual(await read((text) => `"${text}"`));
});
