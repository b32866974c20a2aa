import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { evaluate, generateSamples, split, trainClassifier } from '../../src/index.ts';

describe('split', () => {
  it('loses no row, and shares out each class to within one row', () => {
    const labels = fc.array(fc.constantFrom('a', 'b', 'b', 'c'), { minLength: 2, maxLength: 200, size: 'max' });
    const property = fc.property(
      labels,
      fc.double({ min: 0.05, max: 0.95, noNaN: true }),
      fc.nat(),
      (y, share, seed) => {
        const { train, test, trainRows, testRows } = split({ x: y.map((_, row) => [row]), y }, { test: share, seed });
        expect([...trainRows, ...testRows].sort((a, b) => a - b)).toEqual([...y.keys()]);
        expect([...train.x.values]).toEqual([...trainRows]);
        expect(test.y).toEqual([...testRows].map((row) => y[row]));
        expect(Math.abs(testRows.length - share * y.length)).toBeLessThanOrEqual(1);
        for (const label of new Set(y)) {
          const count = (all) => all.filter((other) => other === label).length;
          expect(Math.abs(count(test.y) - (count(y) * testRows.length) / y.length)).toBeLessThan(1);
        }
      },
    );
    fc.assert(property, { seed: 1 });
  });

  it('is 80:20 by default, and follows its seed, for a regression too', () => {
    const data = generateSamples('sine', { rows: 100 });
    expect(split(data).testRows).toHaveLength(20);
    expect(split(data, { seed: 1 }).testRows).toEqual(split(data, { seed: 1 }).testRows);
    expect(split(data, { seed: 1 }).testRows.sort()).not.toEqual(split(data, { seed: 2 }).testRows.sort());
  });

  it('refuses a share that is none, and a single row', () => {
    expect(() => split(generateSamples('moons'), { test: 20 })).toThrow(/test must be a share/);
    expect(() => split({ x: [[1]], y: [1] })).toThrow(/2 rows or more/);
  });
});

describe('generateSamples', () => {
  it.each([
    ['linear', 20, 'linear', 0.97, 1],
    ['blobs', 5, 'linear', 0.97, 1],
    ['moons', 2, 'linear', 0.8, 0.93],
    ['moons', 4, 'rbf', 0.97, 1],
    ['circles', 2, 'linear', 0.3, 0.7],
    ['circles', 2, 'rbf', 0.97, 1],
  ])(
    'gives %s in %i features, on which the %s kernel scores as it should',
    async (shape, features, kernel, least, most) => {
      const model = await trainClassifier(generateSamples(shape, { features }), { kernel });
      const { accuracy } = evaluate(model, generateSamples(shape, { features, seed: 1 }));
      expect(accuracy).toBeGreaterThanOrEqual(least);
      expect(accuracy).toBeLessThanOrEqual(most);
    },
  );

  it('is repeatable, and exact without noise', () => {
    const { x, y } = generateSamples('sine', { noise: 0, seed: 3 });
    expect(y).toEqual(Array.from(x.values, Math.sin));
    expect(generateSamples('sine', { noise: 0, seed: 3 }).y).toEqual(y);
  });

  it('refuses what it cannot make', () => {
    expect(() => generateSamples('spiral')).toThrow(/one of linear, blobs/);
    expect(() => generateSamples('moons', { features: 1 })).toThrow(/at least 2/);
    expect(() => generateSamples('linear', { rows: 1e9 })).toThrow(/Ask for fewer/);
  });
});
