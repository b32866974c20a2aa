import fc from 'fast-check';
import { afterEach, expect, test, vi } from 'vitest';
import { number, pairs } from '../../src/cli/flags/values.ts';
import { withProgress } from '../../src/cli/progress.ts';
import { harmless } from '../../src/cli/terminal.ts';
import { chooseTask } from '../../src/train/task.ts';

afterEach(() => vi.restoreAllMocks());

const repeat = (counts) => counts.flatMap((count, label) => Array(count).fill(label));

test.each([
  ['texts', ['1', 'b'], 'classify'],
  ['two rows', [1, -1], 'classify'],
  ['grades, some rare', repeat([10, 53, 681, 638, 199, 1]), 'classify'],
  ['26 letters', repeat(Array(26).fill(30)), 'classify'],
  ['ages with thin tails', repeat(Array.from({ length: 28 }, (_, age) => 1 + age * (27 - age))), 'regress'],
  ['a few whole prices', [100, 250, 180, 320, 90], 'regress'],
  ['fractions', [1, 1, 2, 2.5], 'regress'],
])('the task for %s', (_, labels, task) => {
  expect(chooseTask({ x: { values: [], rows: labels.length, columns: 0 }, y: labels }).task).toBe(task);
});

test('harmless text has no control character but line feeds, and JSON keeps its meaning', () => {
  const texts = fc.string({
    unit: fc.oneof(fc.string({ unit: 'binary', maxLength: 1 }), fc.constantFrom(...'\x1b\x9b\r\x7f\u202e')),
  });
  const property = fc.property(texts, (text) => {
    expect(harmless(text).replaceAll('\n', '')).not.toMatch(/[\p{Cc}\u202a-\u202e]/u);
    expect(JSON.parse(harmless(JSON.stringify(text)))).toBe(text);
  });
  fc.assert(property, { seed: 1 });
});

test('pairs may be repeated, and their names may hold commas', () => {
  const parse = pairs('a=1', number);
  expect(parse('red, dark=2,-1=3', parse('+1=0.5'))).toEqual({ '+1': 0.5, 'red, dark': 2, '-1': 3 });
  for (const wrong of ['a', 'a=', 'a=1,b', '=1', 'a=x']) expect(() => parse(wrong)).toThrow();
});

test('the shortcut is named once, with the estimate, and only when the work will be long', async () => {
  const said = [];
  vi.spyOn(process.stderr, 'write').mockImplementation((text) => said.push(text) > 0);
  const clock = vi.spyOn(performance, 'now').mockReturnValue(0);
  const work = (fractions) => async (onProgress) => {
    for (const fraction of fractions) {
      clock.mockReturnValue(performance.now() + 10_000);
      onProgress({ fraction });
    }
  };
  await withProgress({ label: 'Training', shortcut: { advice: 'Try --landmarks.', seconds: 1 } }, work([0.4, 0.8]));
  await withProgress({ label: 'Training', shortcut: { advice: 'Try --landmarks.', seconds: 900 } }, work([0.01, 0.02]));
  expect(said).toEqual([]);
  await withProgress({ label: 'Training', shortcut: { advice: 'Try --landmarks.', seconds: 1 } }, work([0.01, 0.02]));
  expect(said).toEqual([expect.stringMatching(/another 17 min\. Try --landmarks/)]);
  await withProgress({ label: 'Training', shortcut: { advice: 'Try --landmarks.', seconds: 1 } }, work([0, 0, 0]));
  expect(said.slice(1)).toEqual([expect.stringMatching(/many minutes\. Try --landmarks/)]);
});
