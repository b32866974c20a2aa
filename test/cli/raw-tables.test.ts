import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, test } from 'vitest';
import { runCli, runJson, scratchFolder } from '../support/cli.ts';
import { csvOf, makeRecords } from '../support/tables.ts';

const cwd = scratchFolder();
const run = (line, input?) => runCli(line.split(' '), { cwd, input });
const json = (line, input?) => runJson(line.split(' '), { cwd, input });
const payments = makeRecords(400, (row, random) => ({
  a: random.normal() + (row % 8 ? 0 : 3),
  b: random.normal(),
  y: row % 8 ? 'legit' : 'fraud',
}));
writeFileSync(join(cwd, 'payments.csv'), csvOf(payments));

describe.concurrent('a raw table', () => {
  test('cv shows the columns, the baseline and the positive class', async ({ expect }) => {
    expect((await run('cv payments.csv')).stdout).toMatch(
      /^Column.*Baseline \(always legit\) +87.50%.*Recall \(fraud\)/s,
    );
    expect(await json('cv payments.csv --positive legit')).toMatchObject({
      positive: 'legit',
      columns: [{ name: 'a' }, { name: 'b' }],
    });
  });

  test('scores that are no better than the baseline get a warning', async ({ expect }) => {
    const { warnings } = await json('train payments.csv --columns a=ignore --test 0.25 -o blind.model');
    expect(warnings.join()).toMatch(/baseline of always predicting "legit"/);
    expect((await run('evaluate blind.model payments.csv')).stderr).toMatch(/^warning: .*baseline/);
  });

  test('evaluate takes another positive class, and true for 1', async ({ expect }) => {
    const labelled = (labels) => csvOf(payments.map((row) => ({ ...row, y: labels[Number(row.y === 'fraud')] })));
    await run('train - -o bits.model', labelled([0, 1]));
    const [digits, words] = await Promise.all(
      [
        [0, 1],
        ['FALSE', 'TRUE'],
      ].map((labels) => json('evaluate bits.model - --positive 0', labelled(labels))),
    );
    expect([words, digits.recall]).toEqual([digits, digits.perClass[0].recall]);

    await run('train - --task one-class --target y --nu 0.1 -o odd.model', labelled([0, 1]));
    const { stdout, stderr } = await run('evaluate odd.model - --target y', labelled(['FALSE', 'TRUE']));
    expect([stdout, stderr]).toEqual([
      expect.stringContaining('Recall (anomalies)'),
      expect.stringMatching(/true or yes as the anomalies/),
    ]);
    expect((await run('evaluate odd.model payments.csv --target y')).stderr).toMatch(/labels were not used/);
  });

  test('no input is written over', async ({ expect }) => {
    await run('train payments.csv -o warm.model');
    writeFileSync(join(cwd, 'k.mjs'), 'export default (x, z) => x[0] * z[0];');
    const files = () => ['warm.model', 'k.mjs'].map((name) => readFileSync(join(cwd, name)));
    const before = files();
    for (const line of [
      'train payments.csv -c 2 --warm-start warm.model -o warm.model',
      'train payments.csv --warm-start warm.model --no-save --report ./warm.model',
      'cv payments.csv --kernel-file k.mjs -o k.mjs',
    ]) {
      expect(await run(line)).toMatchObject({ status: 2, stderr: expect.stringMatching(/would destroy/) });
    }
    expect(files()).toEqual(before);
  });

  test.for(['train -c 100', 'tune --grid cost=100'])(
    'noise has no importance in the report of %s',
    async (command, { expect }) => {
      const noise = makeRecords(300, (row, random) => ({
        ...[0, 1, 2, 3, 4, 5].map(() => random.normal()),
        y: row % 2,
      }));
      const report = `${command.slice(0, 4)}.html`;
      await run(`${command} - --header --no-save --report ${report}`, csvOf(noise));
      const found = [...readFileSync(join(cwd, report), 'utf8').matchAll(/>(\S+)% ±/g)].map(([, size]) => Number(size));
      expect([found.length, Math.max(...found) < 7]).toEqual([6, true]);
    },
  );

  test('a LIBSVM file cannot hold a choice by weight × probability', async ({ expect }) => {
    await run(
      'train - --probability --class-weights balanced -o costs.model',
      '1 1:1\n'.repeat(3) + '2 1:-1\n'.repeat(9),
    );
    expect((await run('export costs.model --to libsvm -o costs.txt')).stderr).toMatch(/weight × probability.*onnx/);
  });
});
