import { readdirSync, readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { boardRewordings, reworded, TABLE_REWORDINGS } from '../../playground/advice.ts';
import { generateSamples, parseDataset, trainClassifier } from '../../src/index.ts';

const warningsOf = async (shape, options) =>
  (await trainClassifier(generateSamples(shape, { rows: 200, noise: 0.13, seed: 1 }), options)).training.warnings.join(
    ' ',
  );

test.each([0.001, 1, 1000])('at the cost %d, circles blame the linear kernel and not the cost', async (cost) => {
  const warnings = await warningsOf('circles', { kernel: 'linear', cost });
  expect(warnings).toMatch(/at the bound.*Use the rbf kernel/);
  expect(warnings).not.toMatch(/Raise the cost/);
});

test('the cost is blamed where raising it is the cure', async () => {
  expect(await warningsOf('linear', { kernel: 'linear', cost: 1e-4 })).toMatch(/at the bound.*Raise the cost/);
  expect(await warningsOf('linear', { kernel: 'linear', cost: 1 })).toBe('');
});

test('a fit that diverged is told about its rate alone', async () => {
  const options = { kernel: 'linear', solver: 'gradient-descent', learningRate: 1e6 };
  expect(await warningsOf('linear', options)).toMatch(/^Training did not converge.*leave it out\.$/);
});

test('the boards do not ask for a cost beyond their slider', async () => {
  const warnings = await warningsOf('circles', { kernel: { type: 'rbf', gamma: 1e-6 }, cost: 1000 });
  expect(reworded(warnings, boardRewordings({ isCostAtMost: false }))).toMatch(/Raise the cost/);
  expect(reworded(warnings, boardRewordings({ isCostAtMost: true }))).toMatch(
    /data\. Change the kernel or its settings\.$/,
  );
});

test("advice on reading a file names the page's controls", async () => {
  const { notes } = await parseDataset('a;b\n1,234;x\n2,345;y\n', { target: 'b' });
  expect(reworded(notes[0], TABLE_REWORDINGS)).toMatch(/"1,234".*set the decimal mark under Reading\.$/);
  expect(reworded('It is odd. Give --odd to mend it. Or not.', [])).toBe('It is odd. Or not.');
});

test("each of the page's rewordings still matches a sentence of the library", () => {
  const files = readdirSync('src', { recursive: true }).filter(
    (file) => /\.ts$/.test(file) && !/^(cli|generated)/.test(file),
  );
  const source = files
    .map((file) => readFileSync(`src/${file}`, 'utf8'))
    .join('\n')
    .replace(/\$\{other\}/g, ',');
  const unused = TABLE_REWORDINGS.filter(([from]) => !from.test(source));
  expect(unused).toEqual([]);
});
