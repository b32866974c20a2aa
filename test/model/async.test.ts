import { expect, it } from 'vitest';
import { train } from '../../src/index.ts';
import { expectClose, makeRows } from '../support/problems.ts';

const { x, labels } = makeRows(1, 120, 3, 3);
const numbersOf = (answers) => answers.flatMap((own) => (typeof own === 'object' ? Object.values(own) : own));

it.each([
  ['classify', labels, 'probabilities'],
  ['multi-label', labels.map((label) => ['all', label]), 'probabilities'],
  ['regress', x.map(([a, b]) => a * b), 'intervals'],
  ['one-class', labels, 'scores'],
])('each way to predict has an async form with the same answers, for %s', async (task, y, calibrated) => {
  const model = await train(task, { x, y }, { probability: true });
  expect(await model.predictAsync(x)).toEqual(model.predict(x));
  for (const method of ['decide', calibrated]) {
    expectClose(numbersOf(await model[`${method}Async`](x)), numbersOf(model[method](x)), 1e-9);
    const before = method === 'intervals' ? [x, 0.9] : [x];
    await expect(model[`${method}Async`](...before, { signal: AbortSignal.abort() })).rejects.toThrow(/cancelled/);
  }
});

it('lets timers run while the probabilities of many classes are coupled', async () => {
  const many = makeRows(2, 600, 3, 30);
  const model = await train('classify', { x: many.x, y: many.labels }, { probability: true });
  let turns = 0;
  const timer = setInterval(() => turns++, 0);
  await model.probabilitiesAsync(makeRows(3, 10_000, 3).x, { threads: 1 });
  clearInterval(timer);
  expect(turns).toBeGreaterThan(1);
});
