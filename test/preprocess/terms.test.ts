import fc from 'fast-check';
import { expect, test, vi } from 'vitest';
import { isMissing } from '../../src/data/cells.ts';
import { toInputs } from '../../src/data/inputs.ts';
import { crossValidate, trainClassifier } from '../../src/index.ts';
import { Lexicon } from '../../src/preprocess/lexicon.ts';
import * as tokens from '../../src/preprocess/tokens.ts';
import { encode, fitEncoder, rowsOf } from '../support/tables.ts';

/** The definition by which saved models read their texts. */
function plainTerms(cell, ngrams, format) {
  if (isMissing(cell)) return [];
  const scripts = ['Han', 'Hiragana', 'Katakana', 'Thai', 'Lao', 'Khmer', 'Myanmar', 'Tibetan'].slice(0, 4 * format);
  const unspaced = `[${scripts.map((script) => `\\p{sc=${script}}`).join('')}]`;
  const pattern = new RegExp(`${unspaced}(?=(${unspaced})?)|\\p{Sc}|(?:(?!${unspaced})[\\p{L}\\p{M}\\p{N}])+`, 'gu');
  const text = cell.normalize('NFKC').toLowerCase();
  const words = [...text.matchAll(pattern)].flatMap(([word, next]) =>
    next && format > 1 ? [word, word + next] : word,
  );
  const pairs = words.slice(1).map((word, at) => `${words[at]} ${word}`);
  const runs = (text.match(/\S+/g) ?? [])
    .map((stretch) => `_${stretch}_`)
    .flatMap((padded) =>
      padded
        .split('')
        .flatMap((_, from) =>
          [2, 3, 4, 5].flatMap((size) => (from + size > padded.length ? [] : `#${padded.slice(from, from + size)}`)),
        ),
    );
  return { words, pairs: [...words, ...pairs], characters: [...words, ...pairs, ...runs] }[ngrams];
}

const NGRAMS = ['words', 'pairs', 'characters'];
const character = fc.oneof(
  fc.constantFrom(...'aB7 $.£ΣİßﬁÉ\u0301東京かカ𠮷กัລាခ៛ཀ་😀\x7f', '\ud800', '\udc00'),
  fc.string({ unit: 'binary', maxLength: 1 }),
);
const text = fc.string({ unit: character, maxLength: 30 });

test.each([1, 2])('models of format %i split texts as their definition does', (format) =>
  fc.assert(
    fc.property(text, fc.constantFrom(...NGRAMS), (cell, ngrams) => {
      expect(tokens.termsOf(cell, ngrams, format)).toEqual(plainTerms(cell, ngrams, format));
    }),
    { seed: 1, numRuns: 2000 },
  ),
);

test('a lexicon numbers its terms in the order of their first occurrence', () => {
  const lexicon = new Lexicon();
  const terms = Array.from({ length: 5000 }, (_, at) => at.toString(7));
  const numbers = [...terms, ...terms].map((term) => lexicon.numberOf(`<${term}>`, 1, term.length + 1));
  expect(numbers).toEqual([...terms.keys(), ...terms.keys()]);
  expect(lexicon.terms).toEqual(terms);
});

test.each(NGRAMS)('with %s, the training rows are encoded as new rows are', (ngrams) => {
  const table = toInputs(fc.sample(text, { seed: 2, numRuns: 200 }).map((cell) => ({ cell })));
  const weights = Float64Array.from({ length: table.rows }, (_, row) => row % 3);
  const encoder = fitEncoder(table, { columns: { cell: 'text' }, ngrams, weights });
  expect(rowsOf(encode(encoder, table))).toEqual(rowsOf(encode(structuredClone(encoder), table)));
});

test('training, and all the folds together, split each text once', async () => {
  const x = Array.from({ length: 40 }, (_, row) => `${row % 2 ? 'good' : 'bad'} thing ${row}`);
  const y = x.map((_, row) => row % 2);
  const [inFitting, inEncoding] = [vi.spyOn(tokens, 'visitTerms'), vi.spyOn(tokens, 'termsOf')];
  await trainClassifier({ x, y }, { kernel: 'linear' });
  const rows = x.map((cell, row) => ({ cell, label: y[row] }));
  await crossValidate(trainClassifier, { rows, target: 'label' }, { kernel: 'linear', columns: { cell: 'text' } });
  expect(inFitting.mock.calls.filter(([cell]) => cell === x[0])).toHaveLength(2);
  expect(inEncoding).not.toHaveBeenCalled();
  vi.restoreAllMocks();
});
