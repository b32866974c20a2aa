import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { describe, test } from 'vitest';
import { CASES, type Case, casePath } from '../support/cases.ts';
import { runCli, runJson, scratchFolder } from '../support/cli.ts';

const folder = scratchFolder();

/** The library's options, as a user types them. */
function flagsOf({ name, task, weights, options: { kernel, classWeights, ...others } }: Case): string[] {
  const { type, ...parameters } = (kernel ?? {}) as { type?: string };
  const byLabel = classWeights && Object.entries(classWeights).map((pair) => pair.join('='));
  const all = {
    task,
    kernel: type,
    ...parameters,
    ...others,
    'class-weights': byLabel,
    weights: weights && casePath(name, weights),
  };
  return Object.entries(all)
    .filter(([, value]) => value !== undefined)
    .flatMap(([flag, value]) => (value === true ? [`--${flag}`] : [`--${flag}`, String(value)]));
}

describe.concurrent('the hard inputs', () => {
  test.for(CASES.map((one, at) => ({ ...one, model: join(folder, `${at}.model`) })))(
    '$name',
    async (one, { expect }) => {
      const { name, model, within = 0.005 } = one;
      const args = ['train', casePath(name, one.train ?? 'train.svm'), ...flagsOf(one), '-o', model];
      if (one.error) {
        expect(await runCli(args)).toMatchObject({ status: 1, stdout: '', stderr: expect.stringMatching(one.error) });
        return expect(existsSync(model)).toBe(false);
      }
      const { converged, warnings, objective } = await runJson(args);
      expect(converged).toBe(true);
      if (one.warning) expect(warnings.join('\n')).toMatch(one.warning);
      if (one.objective !== undefined) {
        expect(Math.abs(objective - one.objective)).toBeLessThanOrEqual(1e-4 * Math.abs(one.objective));
      }
      if (!one.predictions && !one.decisions) return;
      const rows = await runJson(['predict', model, casePath(name, one.test ?? 'test.svm'), '--decision-values']);
      if (one.predictions) expect(rows.map(({ prediction }) => prediction)).toEqual(one.predictions);
      for (const [row, decision] of (one.decisions ?? []).entries()) {
        expect(Math.abs(rows[row].decision - decision)).toBeLessThanOrEqual(within);
      }
    },
  );

  test('rare-class-in-folds', async ({ expect }) => {
    const { accuracy, warnings } = await runJson([
      'cv',
      casePath('rare-class-in-folds', 'train.svm'),
      '--kernel',
      'linear',
    ]);
    expect(accuracy).toBeCloseTo(20 / 21, 12);
    expect(warnings.join('\n')).toMatch(/class 3 has fewer rows/i);
  });
});
