import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { parseHTML } from 'linkedom';
import { describe, expect, test } from 'vitest';
import { importancesView } from '../../src/cli/views/explanation.ts';
import {
  compareSolvers,
  evaluate,
  explain,
  generateSamples,
  trainClassifier,
  trainOneClass,
  trainRegressor,
  tune,
} from '../../src/index.ts';
import { linearAxis } from '../../src/report/charts/axes.ts';
import { lossCard } from '../../src/report/charts/loss.ts';
import { html } from '../../src/report/html.ts';
import { comparisonReport, modelReport } from '../../src/report/index.ts';
import { renderChart } from '../../src/report/page.ts';
import { runCli, scratchFolder } from '../support/cli.ts';

/** The page, which must hold no failed arithmetic and nothing that runs or fetches. */
async function read(report: Promise<string>) {
  const source = await report;
  expect(source.match(/.{0,60}(NaN|undefined|Infinity|\[object)/g)).toBeNull();
  const { document } = parseHTML(source);
  expect(document.querySelector('script, img, link, iframe, [src], [href]')).toBeNull();
  const texts = (selector) => Array.from(document.querySelectorAll(selector), (element) => element.textContent);
  return { document, texts };
}

test('any text stays text, between tags and in an attribute', () => {
  const tricky = fc.string({ unit: fc.constantFrom(...'<>&"\'/=; a#', '&amp;', '</p>', '<!--') });
  const property = fc.property(tricky, (text) => {
    const paragraph = parseHTML(html`<html><p title="${text}">${[text]}</p></html>`.source).document.querySelector('p');
    expect([paragraph.textContent, paragraph.getAttribute('title'), paragraph.children.length]).toEqual([
      text,
      text,
      0,
    ]);
  });
  fc.assert(property, { seed: 1 });
});

test("a user's labels, columns and title stay text in every part of both reports", async () => {
  const [first, second, target, ...labels] = [
    '"><img src=x>',
    '</title><script>',
    '</style><link>',
    '</text><img>',
    '&lt;<iframe>',
  ];
  const { x, y } = generateSamples('moons', { rows: 80 });
  const rows = y.map((k, row) => ({
    [first]: x.values[2 * row],
    [second]: x.values[2 * row + 1],
    [target]: labels[k],
  }));
  const data = { rows, target };
  const search = await tune(trainClassifier, data, { grid: { cost: [1, 10] }, probability: true });
  const findings = { model: search.model, search, importances: await explain(search.model, data), notes: [first] };

  const page = await read(modelReport(findings));
  expect(page.texts('h1')).toEqual([`Predicting ${target}`]);
  expect(page.texts('.matrix th')).toEqual(
    expect.arrayContaining(labels.map((label) => expect.stringContaining(label))),
  );
  expect(page.texts('th')).toEqual(expect.arrayContaining([first, second, ...labels]));
  expect(page.texts('.warnings li')).toContain(first);

  const comparison = await read(comparisonReport(await compareSolvers(data), { title: second }));
  expect(comparison.texts('h1')).toEqual([second]);
  expect(comparison.texts('svg text').join()).toContain(first);
});

test('the confusion matrix has the actual classes down and the predicted ones across', async () => {
  const model = await trainClassifier({ x: [[0], [1]], y: ['no', 'yes'] });
  const evaluation = evaluate(model, { x: [[0], [0], [0], [1], [1], [1]], y: ['no', 'no', 'no', 'no', 'no', 'yes'] });
  const { document, texts } = await read(modelReport({ model, evaluation }));
  expect(texts('dd')[0]).toBe('66.67%');
  const [right, wrong] = document.querySelectorAll('.matrix tbody tr:first-child td');
  expect([right.title, wrong.title]).toEqual(['no predicted as no: 3 (60.00%)', 'no predicted as yes: 2 (40.00%)']);
  expect(texts('.matrix tbody td')).toEqual(['3', '2', '0', '1']);
});

test.each([
  ['r2', Math.max],
  ['rmse', Math.min],
])('a search by %s is darkest at its best point, which is outlined', async (metric, best) => {
  const grid = { cost: [0.01, 1, 100], gamma: [0.01, 1], epsilon: [0.1, 2] };
  const search = await tune(trainRegressor, generateSamples('sine', { rows: 60 }), { grid, metric });
  const { texts } = await read(modelReport({ model: search.model, search }));
  const scores = texts('.matrix td[title]').map(Number);
  expect(scores).toHaveLength(6);
  expect(best(...scores)).toBeCloseTo(search.score, 3);
  expect(texts('.outlined[style="--share: 100%"]').map(Number)).toEqual([best(...scores)]);
  expect(texts('h2')).toContain('Residuals');
});

test('a comparison in two features shows each boundary, with its support vectors', async () => {
  const comparison = await compareSolvers(generateSamples('linear', { rows: 100, noise: 0.4 }), {
    learningRate: [0.001, 10],
  });
  const { document, texts } = await read(comparisonReport(comparison));
  expect(texts('h2')).toEqual(expect.arrayContaining(['Loss by iteration', 'Loss by time', 'Agreement']));
  const rings = (name) => document.querySelector(`[aria-label="${name}"] .support`).getAttribute('d').match(/M/g);
  for (const { name } of comparison.runs) {
    expect(document.querySelectorAll(`[aria-label="${name}"] [aria-label=contour] path`)).toHaveLength(4);
  }
  const smo = comparison.runs.find(({ name }) => name === 'smo');
  expect(rings('smo')).toHaveLength(smo.supportVectors);
  // These keep no support vectors, but reach the same solution.
  for (const name of ['newton', 'coordinate-descent']) expect(rings(name)).toEqual(rings('smo'));
});

test('many classes, one class, a constant target and a model alone all give a page', async () => {
  const many = { x: Array.from({ length: 120 }, (_, k) => [k % 40]), y: Array.from({ length: 120 }, (_, k) => k % 40) };
  const constant = { x: many.x, y: many.y.map(() => 3) };
  const reportOn = (model, data) => read(modelReport({ model, evaluation: evaluate(model, data, { curves: true }) }));
  expect((await reportOn(await trainClassifier(many), many)).texts('.hint')[0]).toContain('The 30 largest of 40');
  expect((await reportOn(await trainOneClass({ x: many.x }), { x: many.x })).texts('dt')).toEqual(['Inliers']);
  expect((await reportOn(await trainRegressor(constant), constant)).texts('h2')).toContain('Residuals');
  expect((await read(modelReport({ model: await trainClassifier(many) }))).texts('h2')).toEqual(['The model']);
  const blobs = await read(comparisonReport(await compareSolvers(generateSamples('blobs', { rows: 90, features: 3 }))));
  expect(blobs.texts('h2')).toEqual(['Results', 'Loss by iteration', 'Loss by time', 'Agreement']);
});

test('long names stay whole, importances are written as in the terminal, and an unseen label is named', async () => {
  const long = 'customer_satisfaction_survey_question_';
  const rows = Array.from({ length: 40 }, (_, k) => ({ [`${long}1`]: k % 2, [`${long}2`]: k % 5, y: long + (k % 2) }));
  const model = await trainClassifier({ rows, target: 'y' });
  const evaluation = evaluate(model, {
    rows: rows.map((row, k) => (k < 3 ? { ...row, y: 'other' } : row)),
    target: 'y',
  });
  const importances = await explain(model, { rows, target: 'y' }, { sample: 20 });
  const { texts } = await read(modelReport({ model, evaluation, importances, reword: (text) => `${text}!` }));
  expect(texts('.matrix tbody th')).toEqual([`#1\u00a0${long}0`, `#2\u00a0${long}1`, '#3\u00a0other']);
  expect(texts('tr:has(.bar) th')).toEqual([`${long}1`, `${long}2`]);
  expect(importancesView(importances)).toContain(texts('.bar')[0]);
  expect(texts('.bar')[0]).toMatch(/^\d\d\.\d\d% ±/);
  expect(texts('.hint').join()).toContain('a sample of 20 rows');
  expect(texts('.warnings li')[0]).toMatch(/never saw the label "other", so it got 3 rows wrong.*!$/);
});

test('a chart says when it draws a sample', async () => {
  const hintsOf = async (rows) => {
    const data = generateSamples('sine', { rows });
    const model = await trainRegressor(data, { kernel: 'linear' });
    return (await read(modelReport({ model, evaluation: evaluate(model, data, { curves: true }) }))).texts('.hint')[0];
  };
  expect(await hintsOf(2100)).toContain('A sample of 2,000 of the 2,100 rows');
  expect(await hintsOf(100)).not.toContain('sample');
  const comparison = await compareSolvers(generateSamples('linear', { rows: 3000 }), { solvers: ['newton'] });
  expect((await read(comparisonReport(comparison))).texts('.hint').at(-1)).toContain('2,000 of the 2,400 rows');
});

test('ticks are few, short and distinct, and read with their label they give their values', () => {
  const digits = fc.integer({ min: -9999, max: 9999 });
  const powers = [fc.integer({ min: -20, max: 20 }), fc.integer({ min: -8, max: 2 })];
  const property = fc.property(digits, fc.nat(9999), ...powers, (from, span, size, narrowing) => {
    const low = from * 10 ** size;
    const { label, ticks, tickFormat } = linearAxis('y', [low, low + span * 10 ** (size + narrowing)]);
    const [origin, factor] = [/from (\S+?)(, |\))/, /× (\S+)\)/].map((pattern) => pattern.exec(label)?.[1]);
    const numberOf = (text) => Number(text.replaceAll(',', ''));
    expect(ticks.length).toBeGreaterThanOrEqual(2);
    expect(ticks.length).toBeLessThanOrEqual(7);
    for (const tick of ticks) {
      expect(tickFormat(tick).length).toBeLessThanOrEqual(7);
      const value = numberOf(origin ?? '0') + numberOf(tickFormat(tick)) * Number(factor ?? 1);
      expect(Math.abs(value - tick)).toBeLessThan(0.02 * (ticks[1] - ticks[0]));
    }
  });
  fc.assert(property, { seed: 1, numRuns: 2000 });
});

describe('a loss chart', () => {
  const runOf = (solver, losses, position = 0) => {
    const history = losses.map((primal, iteration) => ({ primal, iteration, seconds: iteration / 1000 }));
    return { name: solver, solver, position, history };
  };
  const drawn = (runs) => {
    const { document } = parseHTML('<html></html>');
    return parseHTML(renderChart(lossCard(runs, 'iteration').chart, document).source).document;
  };

  test.each([1, 2, 3, 5])('has whole ticks for %d iterations', (length) => {
    const ticks = drawn([runOf('newton', Array(length).fill(3))]).querySelectorAll(
      '[aria-label="x-axis tick label"] text',
    );
    expect(Array.from(ticks, (tick) => tick.textContent).join()).toBe('1,2');
  });

  test('cuts off a run that diverges, and names it', () => {
    const { chart, hint } = lossCard(
      [runOf('smo', [100, 300, 10]), runOf('gradient-descent', [100, 1e9, 1e200], 1)],
      'time',
    );
    expect(chart.y.domain).toEqual([10, 300]);
    expect(hint).toMatch(/beyond the top of the chart: gradient-descent\.$/);
  });

  test.each([
    ['gradient-descent', 2],
    ['smo', 4],
  ])('marks the point that %s returns', (solver, iteration) => {
    const chart = drawn([runOf(solver, [100, 80, 20, 90, 50])]);
    const corners = chart.querySelector('[aria-label=line] path').getAttribute('d').slice(1).split('L');
    const marker = /\((.*),/.exec(chart.querySelector('[aria-label=dot] path').getAttribute('transform'))[1];
    expect(Number(marker)).toBeCloseTo(Number.parseFloat(corners[iteration]), 2);
  });
});

test('eight runs keep every number of their agreement', async () => {
  const comparison = await compareSolvers(generateSamples('linear', { rows: 60, features: 3 }), {
    learningRate: [1e-4, 0.01, 0.1, 3],
  });
  const shares = (await read(comparisonReport(comparison))).texts('.matrix tbody td').map(Number.parseFloat);
  expect(shares).toEqual(comparison.agreement.flat().map((share) => expect.closeTo(100 * share, 1)));
  expect(shares).toHaveLength(64);
});

const folder = scratchFolder();

test("a report gives a file's name, and not the folder that it lay in", async () => {
  const [data, model, report] = ['moons.csv', 'moons.model', 'moons.html'].map((name) => join(folder, name));
  await runCli(['generate', 'moons', '--rows', '40', '-o', data]);
  await runCli(['train', data, '-o', model]);
  await runCli(['evaluate', model, data, '--report', report]);
  expect(readFileSync(report, 'utf8')).toContain('Scored on 40 rows of moons.csv.');
  expect(readFileSync(report, 'utf8')).not.toContain(folder);
});
