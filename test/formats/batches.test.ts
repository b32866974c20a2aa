import { expect, test } from 'vitest';
import { parseBatches } from '../../src/formats/batches.ts';
import { parseDataset } from '../../src/formats/read.ts';
import { collect, encode, fitEncoder, rowsOf } from '../support/tables.ts';

const { x } = await parseDataset('size,kind,colour\n1,a,red\n3,b,blue\n', { target: 'kind' });
const model = { encoder: fitEncoder(x), target: 'kind', classes: ['a', 'b'] };
const read = async (text, options = {}) => (await collect(parseBatches(text, { ...model, ...options })))[0];

test.each([
  'size,kind,colour\n5,a,red',
  'Extra;COLOUR; Size \nx;Red;5,0',
  'size,colour,kind\n5,red,',
  '5,red',
  '5,b,red',
  '{"colour": "red", "size": "5"}',
])('the columns of %j are matched', async (text) => {
  expect(rowsOf(encode(model.encoder, (await read(text)).x))).toEqual([[3, 0, 1]]);
});

test('a missing column is named', async () => {
  const batch = await read('size,kind\n5,a');
  expect(() => encode(model.encoder, batch.x)).toThrow(/needs the column "colour"/);
  await expect(read('5,1,2,3')).rejects.toThrow(/4 columns.*needs 2/);
  await expect(read('size,colour\n5,red', { labelled: true })).rejects.toThrow(/no column "kind"/);
});

test('labels take the type of the classes, and rows without one are counted', async () => {
  const labels = async (classes, cells) =>
    read(`size,colour,kind\n${cells.map((cell) => `1,red,${cell}\n`).join('')}`, { classes, labelled: true });
  expect(await labels(['1', 'x'], ['1', '', 'NA'])).toMatchObject({ y: ['1', 'NA'], skipped: 1, x: { rows: 2 } });
  expect((await labels([0, 1], ['1.0', 'NA'])).y).toEqual([1]);
  expect((await labels([false, true], ['TRUE', 'false'])).y).toEqual([true, false]);
});

test('texts to predict are a line each, commas and all', async () => {
  const encoder = fitEncoder(['good day', 'bad day'], {});
  const [batch] = await collect(parseBatches('good, day\n"bad day', { encoder }));
  expect(batch.x.columns.map(({ texts }) => texts)).toEqual([['', 'good, day', '"bad day']]);
});

test('a long file comes in batches, with kept cells as they were written', async () => {
  const ids = Array.from({ length: 70_000 }, (_, row) => `${String(row).padStart(7, '0')}.50`);
  const text = `id,size,colour,a,b,c,d,e\n${ids.map((id) => `${id},5,red,,,,,\n`).join('')}`;
  const batches = await collect(parseBatches(text, { ...model, keep: ['ID'] }));
  expect(batches.length).toBeGreaterThan(1);
  expect(batches.flatMap(({ kept }) => kept[0].cells).join()).toBe(ids.join());
  expect(batches.at(-1).x.lines.at(-1)).toBe(70_001);
});
