import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, test } from 'vitest';
import { evaluate, generateSamples, loadModel, trainClassifier } from '../../src/index.ts';
import { readDataset } from '../../src/node.ts';
import { runCli, runJson, scratchFolder } from '../support/cli.ts';

const cwd = scratchFolder();
const text = async (line) => (await runCli(line.split(' '), { cwd })).stdout;
const json = (line) => runJson(line.split(' '), { cwd });
const read = (name) => readFileSync(join(cwd, name));

/** Three species in two measurements, beside a name, a column of noise and a weight. */
function birds(seed) {
  const { x, y } = generateSamples('blobs', { rows: 150, seed });
  const rows = y.map((label, row) => {
    const [bill, wing] = x.values.subarray(2 * row, 2 * row + 2);
    return [`=bird${row}`, bill, wing, (row * 7) % 5, ['auk', 'tern', 'gull\u001b[2J'][label], 1 + (row % 2)].join();
  });
  return `name,bill,wing,site,species,count\n${rows.join('\n')}\n`;
}

let trained: Awaited<ReturnType<typeof json>>;

beforeAll(async () => {
  writeFileSync(join(cwd, 'birds.csv'), birds(1));
  writeFileSync(join(cwd, 'more.csv'), birds(2));
  await Promise.all([text('generate sine --rows 300 -o sine.csv'), text('generate moons --rows 200 -o moons.csv')]);
  trained = await json(
    'train birds.csv --target species --weight-column count --columns site=category -c 3 --probability --seed 4 --test more.csv',
  );
});

describe.concurrent('the commands', () => {
  test("train saves the library's model, under the data's name, and scores as evaluate does", async ({ expect }) => {
    const reading = { target: 'species', columns: { site: 'category' } } as const;
    const data = await readDataset(join(cwd, 'birds.csv'), { ...reading, weights: 'count' });
    const model = await trainClassifier(data, { cost: 3, probability: true, seed: 4 });
    expect(read('birds.model').equals(model.toBytes())).toBe(true);
    const { objective } = model.training;
    expect(trained).toMatchObject({
      rows: 150,
      features: 7,
      supportVectors: model.supportRows.length,
      objective,
      converged: true,
    });
    expect(Object.keys(trained.seconds)).toEqual(['read', 'fit', 'predict']);
    expect(trained.test).toEqual(evaluate(model, await readDataset(join(cwd, 'more.csv'), reading)));
    expect(await json('evaluate birds.model more.csv')).toEqual(trained.test);
  });

  test('predict needs no target, keeps columns, and writes no formula', async ({ expect }) => {
    const input = 'Wing,Name,Bill,Site\n3,=1+1,0,2\n';
    const args = ['predict', 'birds.model', '-', '--probabilities', '--decision-values', '--keep', 'name'];
    const [header, row] = (await runCli(args, { cwd, input })).stdout.split('\n').map((line) => line.split(','));
    expect(header.slice(0, 2)).toEqual(['prediction', 'probability_auk']);
    expect(header.slice(5)).toEqual(['decision_tern_vs_auk', 'decision_tern_vs_gull\u001b[2J', 'Name']);
    const model = await loadModel(read('birds.model'));
    const bird = [{ wing: 3, bill: 0, site: 2 }];
    expect(row).toEqual(
      [...model.predict(bird), ...model.probabilities(bird)[0], ...model.decide(bird)[0], "'=1+1"].map(String),
    );
  });

  test('a label cannot clear the screen', async ({ expect }) => {
    for (const shown of await Promise.all([text('inspect birds.model'), text('evaluate birds.model more.csv')])) {
      expect(shown).toContain('gull\\u001b[2J');
      expect(shown).not.toContain('\u001b');
    }
  });

  test('regression is chosen and announced, and gives intervals', async ({ expect }) => {
    const { stdout, stderr } = await runCli('train sine.csv --probability --test 0.2'.split(' '), { cwd });
    expect(stderr).toMatch(/Regressing, since the target has fractions/);
    expect(stdout).toMatch(/Scores on 60 test rows\nR² +0\.9/);
    const rows = await json('predict sine.model sine.csv --interval 0.8 --keep y');
    const covered = rows.filter(({ low, y, high }) => low <= Number(y) && Number(y) <= high);
    expect(Math.abs(covered.length / rows.length - 0.8)).toBeLessThan(0.07);
  });

  test('one class needs no target', async ({ expect }) => {
    const { features, test: scores } = await json(
      'train moons.csv --task one-class -n 0.2 --test moons.csv -o one.model',
    );
    expect(features).toBe(3);
    expect(Math.abs(scores.inliers - 0.8)).toBeLessThan(0.05);
  });

  test('cv writes the predictions that it scores', async ({ expect }) => {
    const { accuracy, folds } = await json('cv moons.csv --kernel cosine --folds 4 -o folds.csv');
    const rows = String(read('folds.csv'))
      .trim()
      .split('\n')
      .slice(1)
      .map((line) => line.split(','));
    expect(folds).toHaveLength(4);
    expect(accuracy).toBeLessThan(1);
    expect(rows.filter(([prediction, actual]) => prediction === actual).length / 200).toBe(accuracy);
  });

  test('tune fits the grid, saves the best model and reports', async ({ expect }) => {
    const { search } = await json(
      'tune moons.csv --grid cost=0.1..1 --grid cost=10 --grid gamma=0.01,1 --metric roc-auc --report moons.html',
    );
    expect(search.metric).toBe('rocAuc');
    expect(search.trials.map(({ parameters }) => parameters.cost).sort((a, b) => a - b)).toEqual([
      0.1, 0.1, 1, 1, 10, 10,
    ]);
    const { formulation, kernel } = await json('inspect moons.model');
    expect({ cost: formulation.cost, gamma: kernel.gamma }).toEqual(search.parameters);
    expect(String(read('moons.html'))).toContain('<svg');
  });

  test('compare shows a row and a curve for each run', async ({ expect }) => {
    const shown = await text('compare moons.csv --solver gradient-descent,smo --learning-rate 0.001,0.1');
    expect(shown).toMatch(/^gradient-descent 0.001 .*%\ngradient-descent 0.1 .*%\nsmo .*%$/m);
    expect(shown).toMatch(/Primal loss of gradient-descent 0.001\n.*┤[⠁-⣿]/);
  });

  test('explain finds the columns that matter', async ({ expect }) => {
    const { importances } = await json('explain birds.model more.csv');
    expect(importances.at(-1).column).toBe('site');
    writeFileSync(join(cwd, 'bare.csv'), birds(2).replace(/.*\n/, ''));
    expect((await json('explain birds.model bare.csv')).importances).toEqual(importances);
    const { row, prediction } = await json('explain birds.model more.csv --row 2');
    expect({ row, prediction }).toEqual({ row: 2, prediction: 'tern' });
  });

  test("check-kernel passes rbf and fails a user's asymmetric function", async ({ expect }) => {
    expect((await json('check-kernel moons.csv')).valid).toBe(true);
    writeFileSync(join(cwd, 'skew.mjs'), 'export default (x, z) => x[0] * z[1];');
    const outcome = await runCli('check-kernel moons.csv --kernel-file skew.mjs'.split(' '), { cwd });
    expect(outcome).toMatchObject({ status: 1, stdout: expect.stringMatching(/Symmetry +fails/) });
  });
});
