// The accuracies in Hsu, Chang and Lin's "A Practical Guide to Support Vector Classification".
import { describe, expect, it } from 'vitest';
import { evaluate, trainClassifier } from '../../src/index.ts';
import { readDataset } from '../../src/node.ts';
import { needs } from '../support/needs.ts';

const shared = needs('shared');

describe.skipIf(!shared)('the published accuracies', () => {
  it.each([
    ['svmguide1', 'none', 1, undefined, 66.925],
    ['svmguide1', 'range', 1, undefined, 96.15],
    ['svmguide1', 'range', 2, 2, 96.875],
    ['svmguide3', 'none', 1, undefined, 2.439],
    ['svmguide3', 'range', 1, undefined, 12.195],
    ['svmguide3', 'range', 128, 0.125, 87.805],
  ])('%s with scale %s, cost %d and gamma %s', async (name, scale, cost, gamma, percent) => {
    const [train, test] = await Promise.all(
      ['train', 'test'].map((part) => readDataset(`${shared}/data/small/${name}.${part}`)),
    );
    const model = await trainClassifier(train, {
      scale,
      cost,
      kernel: { type: 'rbf', gamma: gamma ?? 1 / train.x.columns },
    });
    expect(100 * evaluate(model, test).accuracy).toBeCloseTo(percent, 2);
  });
});
