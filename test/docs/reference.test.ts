import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';

const read = (path) => readFileSync(path, 'utf8');
const [names, errors] = read('docs/reference.md').split(/## Warnings.*## Errors/s);
const quoted = (text) => new Set(text.match(/(?<=`)[\w-]+(?=`)/g));

test.each(['index', 'predict', 'node', 'report/index'])('the reference has every export of %s', (entry) => {
  const lists = read(`src/${entry}.ts`).match(/(?<=\{)[^}]+/g);
  const exported = lists.join().match(/\b(?!type\b)\w+/g);
  expect(exported.filter((name) => !quoted(names).has(name))).toEqual([]);
});

test('the reference has every error code', () => {
  const codes = read('src/core/errors.ts').match(/(?<=\| ')[\w-]+/g);
  expect(codes.filter((code) => !quoted(errors).has(code))).toEqual([]);
});
