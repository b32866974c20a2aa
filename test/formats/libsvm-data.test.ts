import { gzipSync } from 'node:zlib';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { parseBatches } from '../../src/formats/batches.ts';
import { lineBlocks } from '../../src/formats/blocks.ts';
import { parseLibsvmRows } from '../../src/formats/libsvm-rows.ts';
import { parseDataset } from '../../src/formats/read.ts';
import { collect, encode, fitEncoder, inChunks, rowsOf } from '../support/tables.ts';

const bytes = (text) => new TextEncoder().encode(text);
const parseNumbers = (texts) => [...parseLibsvmRows(bytes(texts.join('\n'))).leading];
const read = async (source, options?) => {
  const { x, y } = await parseDataset(source, options);
  return { x: rowsOf(x), y: [...y] };
};

describe('numbers are rounded as JavaScript rounds them', () => {
  const agree = (arbitrary) =>
    fc.assert(
      fc.property(fc.array(arbitrary, { minLength: 300, maxLength: 300 }), (texts) => {
        expect(parseNumbers(texts)).toEqual(texts.map(Number));
      }),
      { seed: 1, numRuns: 30 },
    );

  test('any digits, point and exponent', () => {
    const digits = fc.string({ unit: fc.constantFrom(...'0123456789'), minLength: 1, maxLength: 30, size: 'max' });
    const parts = fc.tuple(fc.constantFrom('', '-', '+'), digits, fc.nat(30), fc.integer({ min: -80, max: 80 }));
    agree(
      parts.map(
        ([sign, all, point, power]) =>
          `${sign}${all.slice(0, point)}.${all.slice(point)}${power % 3 ? `e${power}` : ''}`,
      ),
    );
  });

  test('at and beside the midpoint of two doubles', () => {
    const parts = fc.tuple(fc.bigInt(2n ** 52n, 2n ** 53n - 1n), fc.bigInt(0n, 40n), fc.bigInt(-1n, 1n));
    // (2m + 1) / 2^k, written out in full.
    agree(parts.map(([m, k, nudge]) => `${(2n * m + 1n) * 5n ** k + nudge}e-${k}`));
  });

  test('at the ends of the range', () => {
    const texts = ['5e-324', '2.2250738585072011e-308', '1.7976931348623157e308', '1e-999', '0e999', '-0', '1E23'];
    texts.push(`0.${'0'.repeat(400)}1e401`, `1${'0'.repeat(400)}e-400`, '1e-99999999999999999999');
    expect(parseNumbers(texts)).toEqual(texts.map(Number));
  });
});

test('comments, qid, any line end, a label alone and unsorted indices', async () => {
  const text = '\ufeff# note\r\n+1 qid:7 3:.5\t1:2. # 9:9\r\n\r\n-1.0\r2 2:1e1  \n';
  expect(await read(text)).toEqual({
    x: [
      [2, 0, 0.5],
      [0, 0, 0],
      [0, 10, 0],
    ],
    y: [1, -1, 2],
  });
});

test.each([
  ['1 1:1\n\n1 2:nan', /Line 3, feature 2: "2:nan" is not finite/],
  ['1 1:1e999', /Line 1, feature 1.*not finite/],
  ['1 1:0,25', /Line 1.*"1:0,25" has a decimal comma/],
  ['1 1:1\r\n1 0.5 0.7', /Line 2: "0.5" is not index:value/],
  ['1 1:1\n1 -2:1', /Line 2: "-2:1" is not index:value/],
  ['1 1:1\r1 2:', /Line 2, feature 2.*no number/],
  ['1 1:1 2:3x', /feature 2: "2:3x"/],
  ['1 2:1 1:1 2:3', /Line 1 has the index 2 twice/],
  ['cat 1:1', /Line 1: "cat" is not a number/],
  ['1 1:1\n2:1 3:1', /Line 2: "2:1" is not a number/],
  ['1 1:1\n1 2000000000:1', /Line 2 has the index 2000000000.*limit/],
  ['1 1:1\n1 99000000:1', /Line 2 has the index 99000000.*limit/],
  ['1 4294967297:1', /index 4294967297.*limit/],
  [' \n', /empty/],
])('refuses %j', (text, message) => expect(parseDataset(text)).rejects.toThrow(message));

test('an index means the same column whether or not a file uses index 0', async () => {
  const [withZero, without] = await Promise.all(['1 0:5 2:7', '1 2:7'].map((text) => parseDataset(text)));
  expect(rowsOf(encode(fitEncoder(withZero.x), withZero.x))).toEqual([[5, 0, 7]]);
  expect(rowsOf(encode(fitEncoder(withZero.x), without.x))).toEqual([[0, 0, 7]]);
  expect(() => encode(fitEncoder(without.x), withZero.x)).toThrow(/index 0/);
  expect((await read('1 2:7', { firstIndex: 0 })).x).toEqual([[0, 0, 7]]);
});

test('precomputed rows lose their serial numbers, which must be in order', async () => {
  expect((await read('1 0:1 1:4 2:6\n-1 0:2 1:6 2:9', { precomputed: true })).x).toEqual([
    [4, 6],
    [6, 9],
  ]);
  await expect(read('1 0:2 1:6 2:9\n1 0:1 1:4 2:6', { precomputed: true })).rejects.toThrow(/Line 1.*serial number 2/);
});

test('several numbers may begin a line', () => {
  const { leading, x, lines } = parseLibsvmRows(bytes('0.5 -1 2:3\n0 2\n'), { leading: 2, firstLine: 10 });
  expect([[...leading], rowsOf(x), [...lines]]).toEqual([
    [0.5, -1, 0, 2],
    [
      [0, 0, 3],
      [0, 0, 0],
    ],
    [10, 11],
  ]);
});

test('rows to predict need no labels', async () => {
  const [{ x }] = await collect(parseBatches('1:2 2:3\n2:4'));
  expect(rowsOf(x)).toEqual([
    [2, 3],
    [0, 4],
  ]);
});

describe('a file of many blocks', () => {
  const count = 60_000;
  const text = Array.from(
    { length: count },
    (_, row) => `${row} ${(row % 9) + 1}:${row / 8} #${'.'.repeat(70)}\r\n`,
  ).join('');
  const isRight = ({ x, y }) =>
    y.every((label, row) => x.values[row] === label / 8 && x.indices[x.offsets[row]] === label % 9);

  test('is read whole, also gzipped', async () => {
    for (const source of [inChunks(text, 70_001), gzipSync(text, { level: 1 })]) {
      const data = await parseDataset(source);
      expect([data.y.length, data.y[count - 1], isRight(data)]).toEqual([count, count - 1, true]);
    }
  });

  test('is read in batches', async () => {
    const batches = await collect(parseBatches(text, { labelled: true }));
    expect(batches.map(isRight)).toEqual([true, true]);
    expect(batches[0].y.length + batches[1].y.length).toBe(count);
  });

  test('has its lines counted', () => expect(parseDataset(`${text}1 x`)).rejects.toThrow(`Line ${count + 1}:`));

  test('is refused when its gzip is cut short', () =>
    expect(parseDataset(gzipSync(text, { level: 1 }).subarray(0, -9))).rejects.toThrow(/damaged or cut short/));
});

test('blocks are whole lines, however the bytes arrive', () => {
  const texts = fc.string({ unit: fc.constantFrom('a', '\r', '\n'), maxLength: 40, size: 'max' });
  const blocks = async (text, chunk, size) =>
    (await collect(lineBlocks(inChunks(text, chunk), size))).map((block) => new TextDecoder().decode(block));
  const property = fc.asyncProperty(texts, fc.integer({ min: 1, max: 9 }), fc.nat(6), async (text, chunk, size) => {
    const cut = await blocks(text, chunk, size);
    expect(cut).toEqual(await blocks(text, 100, size));
    expect(cut.flatMap((block) => block.match(/a*(\r\n|\r|\n)|a+/g))).toEqual(text.match(/a*(\r\n|\r|\n)|a+/g) ?? []);
  });
  return fc.assert(property, { seed: 2, numRuns: 300 });
});
