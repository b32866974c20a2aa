import { expect, test } from 'vitest';
import { trainRegressor } from '../../src/index.ts';
import { makeRecords } from '../support/tables.ts';

const rows = makeRecords(60, (id, random) => {
  const [a, b, width] = [random.normal(), random.normal(), random.normal()];
  return { id, a, b, size: { width }, kind: ['p', 'q'][id % 2], y: a + 2 * b + width };
});
const model = await trainRegressor({ rows, target: 'y' });
const whole = { a: 1, b: 2, size: { width: 1 }, kind: 'p' };

test.each([
  [{ b: 9 }, { a: null, b: 9, size: { width: null }, kind: null }],
  [{}, { a: 'NA', b: NaN, size: null, kind: '' }],
  [{ id: 5, y: 1, b: 9 }, { b: 9 }],
  [{ A: '1', B: 2, Size: { Width: 1 }, KIND: 'p', extra: 1 }, whole],
  [
    { ...whole, kind: 'new' },
    { ...whole, kind: null },
  ],
])('%j is predicted alone and among others as %j is', (record, same) => {
  const wanted = model.predictOne(same);
  expect([model.predictOne(record), model.predict([whole, record])[1], model.predict([record, whole])[0]]).toEqual([
    wanted,
    wanted,
    wanted,
  ]);
});

test.each([
  [{ ...whole, a: 'abc' }, /column "a": "abc" is not a number.*null/],
  [{ aa: 1, b: 2, size: { width: 1 }, kind: 'p' }, /no field "a", but has "aa"/],
])('%j is refused alone and among others, and is a note for a listener', async (record, message) => {
  expect(() => model.predictOne(record)).toThrow(message);
  expect(() => model.decide([whole, record])).toThrow(/^Row 2/);
  await expect(model.predictAsync([record, whole])).rejects.toThrow(message);
  const notes = [];
  expect(model.encode([record], (note) => notes.push(note))).toEqual(model.encode([{ ...whole, a: null }]));
  expect(notes).toEqual([expect.stringMatching(/^Row 1.*"a"/)]);
});
