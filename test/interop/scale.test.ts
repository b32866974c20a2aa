import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { runCli, scratchFolder } from '../support/cli.ts';
import { libsvm, libsvmText, numbersIn, ours, real, wordsIn } from '../support/libsvm.ts';
import { expectClose } from '../support/problems.ts';

const folder = scratchFolder();
const at = (name: string) => join(folder, name);
const read = (name: string) => readFileSync(at(name), 'utf8');
const fixture = (name: string) => `test/fixtures/cases/scale-${name}.svm`;

test('targets pass through, and different rows stay different', async () => {
  const { stdout } = await ours('svm-scale', ['-l', '0', '-u', '1', fixture('keeps-targets/train')]);
  expect(stdout.match(/^\S+/gm)).toEqual(['1234567.891', '1234567.892', '1234567.893', '1234567.894']);
  const first = stdout
    .trimEnd()
    .split('\n')
    .map((line) => Number(/ 1:(\S+)/.exec(line)?.[1] ?? 0));
  expectClose(first, [0, 0.999999998823529, 0.999999999411765, 1], 1e-14);
});

test('sparse counts become dense with a warning, and stay sparse with -l 0', async () => {
  const dense = await ours('svm-scale', [fixture('sparse-counts/train')]);
  expect(dense.stdout.match(/:/g)).toHaveLength(8000);
  expect(dense.stderr).toMatch(/200 to 8,000.*-l 0/);
  const sparse = await ours('svm-scale', ['-l', '0', fixture('sparse-counts/train')]);
  expect([sparse.stdout.match(/:\S+/g), sparse.stderr]).toEqual([Array(200).fill(':1'), '']);
});

test('test rows use the training ranges, unclipped', async () => {
  await ours('svm-scale', ['-s', at('ranges'), fixture('training-ranges/train')]);
  const input = readFileSync(fixture('training-ranges/test'));
  const { stdout, stderr } = await runCli(['-r', at('ranges'), '-'], { bin: 'mm-svm-scale', input });
  expect(stdout).toBe('1 1:2 3:-0.5 \n-1 1:-1 3:-2 \n');
  expect(stderr).toMatch(/no range for the index 2, 4/);
});

test.skipIf(!libsvm)('agrees with the real one, which reads our ranges as we read its', async () => {
  const cell = fc.oneof(
    fc.constant(0),
    fc.integer({ min: -999, max: 999 }).map((value) => value / 8),
  );
  const rows = fc.array(fc.array(cell, { minLength: 4, maxLength: 4 }), { minLength: 2, maxLength: 6 });
  const flags = fc.constantFrom('-l -1', '-l 0', '-l 2 -u 6', '-y 0 1', '-l -4 -u 0 -y -1 1');
  const expectSame = (mine: string, theirs: string) => {
    expect(wordsIn(mine)).toBe(wordsIn(theirs));
    expectClose(numbersIn(mine), numbersIn(theirs), 1e-5);
  };
  const property = fc.asyncProperty(rows, rows, flags, async (train, test, text) => {
    for (const [name, x] of Object.entries({ train, test })) writeFileSync(at(name), libsvmText(x, [...x.keys()]));
    const mine = await ours('svm-scale', [...text.split(' '), '-s', at('ours'), at('train')]);
    expectSame(mine.stdout, real('svm-scale', [...text.split(' '), '-s', at('theirs'), at('train')]).stdout);
    expectSame(read('ours'), read('theirs'));
    const restored = await ours('svm-scale', ['-r', at('theirs'), at('test')]);
    expectSame(restored.stdout, real('svm-scale', ['-r', at('ours'), at('test')]).stdout);
  });
  await fc.assert(property, { seed: 1, numRuns: 40 });
});

test.each([
  ['-l 1 -u 1', '', /-l \(1\) must be below -u/],
  ['-y 1', '', /-y must be a number/],
  ['-s RANGES -r RANGES', '', /exclude each other/],
  ['-r RANGES', '', /line 1: expected "x"/],
  ['-r RANGES', 'x\n-1 1\n1 0 5\n2 0\n', /line 4: expected "index min max"/],
  ['-r RANGES', 'x\n-1 1\n2 0 5\n1 0 5\n', /line 4: expected a whole index above 2/],
])('svm-scale %s with the ranges %j fails', async (flags, ranges, message) => {
  writeFileSync(at('ranges'), ranges);
  const args = flags.split(' ').map((word) => (word === 'RANGES' ? at('ranges') : word));
  const outcome = await ours('svm-scale', [...args, fixture('training-ranges/test')]);
  expect(outcome).toEqual({ status: 1, stdout: '', stderr: expect.stringMatching(message) });
});
