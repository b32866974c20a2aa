import { expect, it } from 'vitest';
import { loadModel, trainRegressor } from '../../src/index.ts';
import { makeRecords } from '../support/tables.ts';

const TARGETS = {
  skewed: (a, b, noise) => Math.exp(0.8 * a + 0.3 * b + 0.4 * noise),
  even: (a, b, noise) => a + b + noise / 2,
  'very skewed': (a, _, noise) => Math.exp(1.3 * a + 0.7 * noise),
};

it.each(Object.keys(TARGETS))('intervals cover each fifth of the predictions of a target that is %s', async (name) => {
  const make = (_, random) => {
    const [a, b] = [random.normal(), random.normal()];
    return { a, b, y: TARGETS[name](a, b, random.normal()) };
  };
  const fresh = makeRecords(5000, make, 2);
  const model = await trainRegressor({ rows: makeRecords(3000, make, 1), target: 'y' }, { probability: true });
  for (const coverage of [0.9, 0.95]) {
    const sorted = (await loadModel(model.toBytes()))
      .intervals(fresh, coverage)
      .map(({ low, prediction, high }, row) => ({ prediction, covers: low <= fresh[row].y && fresh[row].y <= high }))
      .sort((a, b) => a.prediction - b.prediction);
    for (let from = 0; from < 5000; from += 1000) {
      const covered = sorted.slice(from, from + 1000).filter(({ covers }) => covers).length / 1000;
      expect(Math.abs(covered - coverage), `from row ${from}`).toBeLessThan(0.05);
    }
  }
});
