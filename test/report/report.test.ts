import fc from 'fast-check';
import { parseHTML } from 'linkedom';
import { expect, test } from 'vitest';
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
import { html } from '../../src/report/html.ts';
import { comparisonReport, modelReport } from '../../src/report/index.ts';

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
  expect(page.texts('svg text')).toEqual(expect.arrayContaining([first, second, ...labels]));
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
  const [right, wrong] = document.querySelectorAll('[aria-label="Confusion matrix"] rect');
  expect([right.textContent, wrong.textContent]).toEqual([
    'no predicted as no: 3 (60.00%)',
    'no predicted as yes: 2 (40.00%)',
  ]);
  expect(wrong.getAttribute('y')).toBe(right.getAttribute('y'));
});

test.each([
  ['r2', Math.max],
  ['rmse', Math.min],
])('a search by %s is darkest at its best point, which is outlined', async (metric, best) => {
  const grid = { cost: [0.01, 1, 100], gamma: [0.01, 1], epsilon: [0.1, 2] };
  const search = await tune(trainRegressor, generateSamples('sine', { rows: 60 }), { grid, metric });
  const { document, texts } = await read(modelReport({ model: search.model, search }));
  const scores = texts('[aria-label="The search"] [aria-label=text] text').map(Number);
  expect(scores).toHaveLength(6);
  expect(best(...scores)).toBeCloseTo(search.score, 3);
  const [darkest, outlined] = ['[fill-opacity="1"]', '[stroke-width="2"] rect'].map((selector) => {
    const cell = document.querySelector(`[aria-label="The search"] ${selector}`);
    return [cell.getAttribute('x'), cell.getAttribute('y')];
  });
  expect(outlined).toEqual(darkest);
  expect(texts('h2')).toContain('Residuals');
});

test('a comparison in two features shows each boundary, with its support vectors', async () => {
  const comparison = await compareSolvers(generateSamples('linear', { rows: 100, noise: 0.4 }), {
    learningRate: [0.001, 10],
  });
  const { document, texts } = await read(comparisonReport(comparison));
  expect(texts('h2')).toEqual(expect.arrayContaining(['Loss by iteration', 'Loss by time', 'Agreement']));
  for (const { name, supportVectors = 0 } of comparison.runs) {
    expect(document.querySelectorAll(`[aria-label="${name}"] [aria-label=contour] path`)).toHaveLength(4);
    expect(document.querySelector(`[aria-label="${name}"] .support`).getAttribute('d').split('M')).toHaveLength(
      supportVectors + 1,
    );
  }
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
