import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { general } from '../../src/cli/libsvm/printf.ts';
import { loadModel } from '../../src/index.ts';
import { binPath, runCli, scratchFolder } from '../support/cli.ts';
import { libsvm, libsvmText, numbersIn, ours, real, wordsIn } from '../support/libsvm.ts';
import { needs } from '../support/needs.ts';
import { expectClose, makeRows } from '../support/problems.ts';

const folder = scratchFolder();
const at = (name: string) => join(folder, name);
const read = (name: string) => readFileSync(at(name), 'utf8');
const write = (name: string, text: string) => {
  writeFileSync(at(name), text);
  return at(name);
};

const { x, labels, targets } = makeRows(1, 200, 3, 4);
const TRAINING = 160;
const kernelRows = x.map((row, at) => [
  at + 1,
  ...x.slice(0, TRAINING).map((other) => Math.exp(-0.3 * row.reduce((sum, v, k) => sum + (v - other[k]) ** 2, 0))),
]);

/** Writes a training file and a test file. Labels first appear out of their sorted order. */
function files(type: number, kernel: number, classes = 4): [string, string] {
  const y = type >= 3 ? targets : labels.map((label) => [7, -1, 12, 1][label % classes]);
  const lines = (kernel === 4 ? libsvmText(kernelRows, y, 0) : libsvmText(x, y)).split(/(?<=\n)/);
  return [write('train', lines.slice(0, TRAINING).join('')), write('test', lines.slice(TRAINING).join(''))];
}

async function expectSamePredictions(test: string, model: string, flags: string[] = []) {
  const theirs = real('svm-predict', [...flags, test, at(model), at('theirs.out')]);
  const mine = await ours('svm-predict', [...flags, test, at(model), at('ours.out')]);
  expect([theirs.status, mine.status, mine.stderr]).toEqual([0, 0, '']);
  expect(wordsIn(read('ours.out'))).toBe(wordsIn(read('theirs.out')));
  expectClose(numbersIn(read('ours.out')), numbersIn(read('theirs.out')), flags.length > 0 ? 2e-6 : 1e-11);
  expect(wordsIn(mine.stdout)).toBe(wordsIn(theirs.stdout));
  expectClose(numbersIn(mine.stdout), numbersIn(theirs.stdout), 1e-5);
}

const headerOf = (name: string) => read(name).split('SV\n')[0];
const linesOf = (log: string) => log.split('\n').filter((line) => /^(optim|nu|C|epsilon|obj|nSV|Total)/.test(line));

describe.skipIf(!libsvm)('against LIBSVM', () => {
  const settings = [0, 1, 2, 3, 4].flatMap((s) => [0, 1, 2, 3, 4].flatMap((t) => [0, 1].map((b) => ({ s, t, b }))));
  test.each(settings)('each predicts alike from the models of both: -s $s -t $t -b $b', async ({ s, t, b }) => {
    const [train, test] = files(s, t, t % 2 ? 2 : 4);
    const flags = `-s ${s} -t ${t} -b ${b} -g 0.1 -r 0.5 -n 0.8 -c 2 -e 1e-5`.split(' ');
    const theirs = real('svm-train', [...flags, train, at('theirs.model')]);
    const mine = await ours('svm-train', [...flags, train, at('ours.model')]);
    expect(mine.status, mine.stderr).toBe(0);
    expect(wordsIn(headerOf('ours.model'))).toBe(wordsIn(headerOf('theirs.model')));
    expect(headerOf('ours.model').match(/label.*/)?.[0]).toBe(headerOf('theirs.model').match(/label.*/)?.[0]);
    // LIBSVM also logs the fits of its folds.
    if (!b) expect(linesOf(mine.stdout).map(wordsIn)).toEqual(linesOf(theirs.stdout).map(wordsIn));
    for (const model of ['ours.model', 'theirs.model']) {
      await expectSamePredictions(test, model);
      if (b) await expectSamePredictions(test, model, ['-b', '1']);
    }
  });

  test.each(['-s 0 -c 4', '-s 0 -w7 3 -w-1 0.5 -w-1 0.5', '-s 1 -n 0.4', '-s 2 -n 0.3', '-s 3 -p 0.2', '-s 4', '-t 4'])(
    'the log has the same numbers: %s',
    async (text) => {
      const [train] = files(Number(/-s (\d)/.exec(text)?.[1] ?? 0), text === '-t 4' ? 4 : 2);
      const args = [...text.split(' '), '-e', '1e-7', train, at('model')];
      const logs = [await ours('svm-train', args), real('svm-train', args)];
      const [mine, theirs] = logs.map(({ stdout }) => numbersIn(linesOf(stdout.replace(/#iter = \d+/g, '')).join()));
      expectClose(mine, theirs, 1e-5);
    },
  );

  test('index 0, features unseen in training and rows with a label alone mean the same', async () => {
    const y = labels.map((label) => (label % 2 ? 1 : -1));
    const [fromZero, fromOne] = [0, 1].map((first) => write(`from${first}`, `${libsvmText(x, y, first)}1\n`));
    for (const train of [fromZero, fromOne]) {
      await ours('svm-train', [train, at('ours.model')]);
      real('svm-train', [train, at('theirs.model')]);
      expect(headerOf('ours.model')).toContain('label 1 -1\n');
      expectClose(numbersIn(headerOf('ours.model')).slice(0, 1), numbersIn(headerOf('theirs.model')).slice(0, 1), 1e-7);
      for (const test of [fromZero, fromOne]) await expectSamePredictions(test, 'ours.model');
    }
  });

  test('a precomputed kernel trains on some of its rows, in any order', async () => {
    const [whole, test] = files(3, 4);
    const train = write(
      'some',
      readFileSync(whole, 'utf8')
        .split(/(?<=\n)/)
        .slice(20)
        .reverse()
        .join(''),
    );
    real('svm-train', ['-s', '3', '-t', '4', '-e', '1e-7', train, at('theirs.model')]);
    await ours('svm-train', ['-s', '3', '-t', '4', '-e', '1e-7', train, at('ours.model')]);
    for (const name of ['ours', 'theirs']) real('svm-predict', [test, at(`${name}.model`), at(`${name}.out`)]);
    expectClose(numbersIn(read('ours.out')), numbersIn(read('theirs.out')), 1e-4);
  });

  test.each([0, 2, 3])('leaving one out gives the same scores: -s %i', async (type) => {
    const train = write('few', libsvmText(x.slice(0, 24), type === 3 ? targets : labels.map((label) => label % 2)));
    const args = ['-s', `${type}`, '-v', '99', '-q', '-e', '1e-7', train];
    const [mine, theirs] = [(await ours('svm-train', args)).stdout, real('svm-train', args).stdout];
    expect(wordsIn(mine)).toBe(wordsIn(theirs));
    expectClose(numbersIn(mine), numbersIn(theirs), 1e-4);
  });

  test("a tied vote goes to the file's first label, also after loadModel", async () => {
    for (const [name, winner] of [
      ['train', 1],
      ['train-reversed', 3],
    ] as const) {
      await ours('svm-train', ['-t', '0', `test/fixtures/cases/three-way-vote-tie/${name}.svm`, at('tie.model')]);
      await expectSamePredictions('test/fixtures/cases/three-way-vote-tie/test.svm', 'tie.model');
      expect(read('theirs.out')).toBe(`${winner}\n`);
      expect((await loadModel(readFileSync(at('tie.model')))).predictOne([0.1, 1.5])).toBe(winner);
    }
  });
});

test("numbers print as C's %g does", () => {
  const cases = [0, 100, 86.66666667, 0.0001234567, 0.00001234567, 999999.5, 1234567, -2.5e-300, 0.5, NaN];
  expect(cases.map((value) => general(value)).join(' ')).toBe(
    '0 100 86.6667 0.000123457 1.23457e-05 1e+06 1.23457e+06 -2.5e-300 0.5 nan',
  );
  expect([0.1, 1e17, 1234567].map((value) => general(value, 17))).toEqual(['0.10000000000000001', '1e+17', '1234567']);
});

test.each([
  ['-c abc', '1 1:1\n2 1:2\n', /-c must be a number, not "abc"/],
  ['-c -1', '1 1:1\n2 1:2\n', /cost/],
  ['-s 5', '1 1:1\n2 1:2\n', /-s must be a whole number from 0 to 4/],
  ['-z 1', '1 1:1\n2 1:2\n', /-z is not a flag/],
  ['-v 1', '1 1:1\n2 1:2\n', /-v must be/],
  ['-q', '1.5 1:1\n2 1:2\n', /row 1 has the label 1.5/],
  ['-q', '1 1:1\n2 1:nan\n', /Line 2/],
  ['-q', '1 3 4\n2 5 6\n', /Line 1/],
  ['-q', '', /no rows|empty/],
  ['-q', '4 1:1\n4 1:2\n', /one class \(4\).*-s 2/],
  ['-t 4', '1 1:1 2:0\n2 1:0 2:1\n', /row 1 must start with 0:serial/],
])('svm-train %s on %j fails with status 1 and writes nothing', async (flags, text, message) => {
  const { status, stderr } = await ours('svm-train', [...flags.split(' '), write('bad', text), at('never')]);
  expect([status, existsSync(at('never'))]).toEqual([1, false]);
  expect(stderr).toMatch(message);
});

test('svm-predict -b 1 needs a model with probabilities', async () => {
  const [train, test] = files(0, 2);
  await ours('svm-train', [train, at('plain.model')]);
  const { status, stderr } = await ours('svm-predict', ['-b', '1', test, at('plain.model'), at('never')]);
  expect([status, existsSync(at('never'))]).toEqual([1, false]);
  expect(stderr).toMatch(/Train it with -b 1/);
});

test('as processes: the default model goes in the current folder, and data may be piped', async () => {
  const [train] = files(0, 2);
  const trained = await runCli(['-q', '-w99', '2', train], { bin: 'mm-svm-train', cwd: folder });
  expect(trained).toMatchObject({ status: 0, stdout: '', stderr: expect.stringMatching(/warning: .*99/) });
  const predicted = await runCli(['svm-predict', '-', 'train.model', 'out'], { cwd: folder, input: read('test') });
  expect(predicted.stdout).toMatch(/^Accuracy = [\d.]+% \(\d+\/40\) \(classification\)\n$/);
});

const grid = needs('svm-grid');
test.skipIf(!grid)('svm-grid runs unchanged', () => {
  const flags = ['-log2c', '-9,1,10', '-log2g', '-1,-1,1', '-gnuplot', 'null', '-out', 'null'];
  const args = [grid, ...flags, '-svmtrain', binPath('mm-svm-train'), files(0, 2)[0]];
  const best = execFileSync('python3', args, { encoding: 'utf8' }).trimEnd().split('\n').at(-1) ?? '';
  expect(best).toMatch(/^2\.0 0\.5 [5-9]\d\./);
});
