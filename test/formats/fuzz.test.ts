import fc from 'fast-check';
import { expect, test } from 'vitest';
import { MaxMarginError } from '../../src/core/errors.ts';
import { parseBatches } from '../../src/formats/batches.ts';
import { parseDataset } from '../../src/formats/read.ts';
import { collect, encode, fitEncoder } from '../support/tables.ts';

const SAMPLES = {
  libsvm: '# c\n+1 qid:3 1:0.5 3:-1e-3\n-1 2:7 0:12345678901234567890.5\n2\n',
  arff: "@relation r\n@attribute a numeric\n@attribute 'b c' {x,'y z'}\n@attribute d string\n@data\n1,x,'p\\'q'\n?,'y z',r\n{0 2,2 s}\n",
  csv: 'Title\nsize;seen;note;kind\n1,5;01/02/2024;"a ""b"" c";x\n2;13/02/2024;d e f;y\nNA;;g;x\n',
  json: '[{"a":1,"b":{"c":"x"},"y":true},{"a":null,"b":{"c":"z"},"y":false}]',
  'json lines': '{"a":1,"y":"p"}\n{"a":2,"y":"q"}\n',
};
const PIECES = [
  ...' \t\n\r:,;.#%?"\'{}[]\\-+e09\0é',
  '',
  'nan',
  '1e999',
  '1e308',
  '9'.repeat(20),
  '@data',
  '__proto__',
  'null',
];
const edits = fc.array(fc.tuple(fc.nat(), fc.nat(12), fc.constantFrom(...PIECES)), { minLength: 1, maxLength: 5 });

test.each(Object.entries(SAMPLES))('damaged %s gives finite features or an error of ours', async (_, sample) => {
  const original = await parseDataset(sample);
  const model = { encoder: fitEncoder(original.x), target: original.target };
  const outcomes = new Set();
  const train = async (text) => {
    const { x } = await parseDataset(text);
    return [encode(fitEncoder(x), x)];
  };
  const predict = async (text) => (await collect(parseBatches(text, model))).map(({ x }) => encode(model.encoder, x));
  const property = fc.asyncProperty(edits, fc.constantFrom(train, predict), async (changes, use) => {
    const text = changes.reduce((old, [place, cut, piece]) => {
      const at = place % (old.length + 1);
      return old.slice(0, at) + piece + old.slice(at + (cut > 9 ? 30 : cut >> 1));
    }, sample);
    const outcome = await use(text).catch((error) => error);
    outcomes.add(outcome.constructor);
    if (!Array.isArray(outcome)) expect(outcome).toBeInstanceOf(MaxMarginError);
    else expect(outcome.every(({ values }) => values.every(Number.isFinite))).toBe(true);
  });
  await fc.assert(property, { seed: 4, numRuns: 300 });
  expect(outcomes.size).toBe(2);
});
