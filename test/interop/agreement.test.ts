// Random small problems, solved by us and by the real svm-train at a tight tolerance.
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { Words } from '../../src/cli/libsvm/flags.ts';
import { formulationOf, optionsOf, readTrainFlags, taskOf } from '../../src/cli/libsvm/train-flags.ts';
import { Random } from '../../src/core/random.ts';
import { loadModel, train } from '../../src/index.ts';
import { scratchFolder } from '../support/cli.ts';
import { judge } from '../support/kkt.ts';
import { libsvm, libsvmText, real } from '../support/libsvm.ts';
import { makeRows, toDense, toSparse } from '../support/problems.ts';

const TOLERANCE = 1e-6;
const folder = scratchFolder();

/** Every formulation meets every kernel 12 times in 300 seeds. */
function problemOf(seed: number) {
  const random = new Random(1000 + seed);
  const pick = <T>(...choices: T[]) => choices[random.below(choices.length)];
  const [type, kernel] = [seed % 5, Math.floor(seed / 5) % 5];
  const made = makeRows(seed, 12 + random.below(60), 1 + random.below(7), pick(2, 2, 3, 4));
  const rows = made.x.map((row, at) => (at > 6 && random.below(12) === 0 ? made.x[at - 1 - random.below(6)] : row));
  const laplacian = (a: number[], b: number[]) => Math.exp(-a.reduce((sum, v, k) => sum + Math.abs(v - b[k]), 0) / 3);
  const x = kernel === 4 ? rows.map((a) => rows.map((b) => laplacian(a, b))) : rows;
  // From 2, because LIBSVM would reorder the labels −1 and 1.
  const y = type >= 3 ? made.targets : made.labels.map((label) => label + 2);
  const gamma = kernel === 2 ? pick(0.03, 0.3, 3) : pick(0.02, 0.1, 0.3);
  const text = [
    `-s ${type} -t ${kernel} -g ${gamma} -d ${pick(2, 3)} -r ${pick(0, 1) * (kernel === 3 ? -1 : 1)}`,
    `-c ${pick(0.05, 1, 20)} -n ${type === 1 ? pick(0.55, 0.8) : pick(0.13, 0.43, 0.83)} -p ${pick(0, 0.1, 0.5)}`,
    `-e ${TOLERANCE}${type === 0 ? ` -w2 ${pick(1, 0.2, 5)}` : ''}`,
  ].join(' ');
  const file =
    kernel === 4
      ? libsvmText(
          x.map((row, at) => [at + 1, ...row]),
          y,
          0,
        )
      : libsvmText(x, y);
  return { x, y, text, file, sparse: kernel !== 4 && pick(true, false) };
}

/** 'same' decision values; or else ours has its certificate, and where the problem is convex no worse an objective. */
async function compare(seed: number): Promise<'same' | 'certified' | 'no margin'> {
  const { x, y, text, file, sparse } = problemOf(seed);
  const note = `seed ${seed}: ${text}`;
  const [dataPath, modelPath] = ['data', 'model'].map((name) => join(folder, name));
  writeFileSync(dataPath, file);
  const { stdout } = real('svm-train', [...text.split(' '), dataPath, modelPath]);
  const printed = (name: string) =>
    [...stdout.matchAll(new RegExp(`^${name} = ([^,\\s]+)`, 'gm'))].map(([, n]) => Number(n));

  const flags = readTrainFlags(new Words(text.split(' ')));
  const classOptions = taskOf(flags) === 'classify' && { multiclass: 'ovo' as const, classWeights: flags.weights };
  const options = { ...optionsOf(flags, 0), ...classOptions, solver: 'smo' as const };
  const model = await train(taskOf(flags), { x: sparse ? toSparse(x) : x, y }, options).catch((error) => error);
  if (model instanceof Error) {
    // LIBSVM divides by a margin that is rounding error, or below zero.
    expect(model, note).toMatchObject({ code: 'infeasible' });
    expect(
      printed('C').some((cost) => !(cost > 0 && cost < 1e4)),
      `${note}: ${model.message}`,
    ).toBe(true);
    return 'no margin';
  }

  const problem = { x: toDense(x), y, formulation: formulationOf(flags), classWeights: [flags.weights.get(2) ?? 1] };
  const { gap, biasError, infeasibility, objective } = judge(problem, model.data.functions);
  expect(Math.max(gap, biasError), note).toBeLessThanOrEqual(2 * TOLERANCE);
  expect(infeasibility, note).toBeLessThan(1e-9);
  expect(Math.abs(model.training.objective - objective), note).toBeLessThan(1e-6 * (1 + Math.abs(objective)));
  // nu-SVC's objective is divided by the squared margin, so that a lower one is not a better one.
  if (flags.kernel !== 'sigmoid' && flags.type !== 'nu-svc') {
    const theirs = printed('obj').reduce((sum, value) => sum + value);
    expect(Math.abs(objective - theirs), note).toBeLessThan(1e-5 * (1 + Math.abs(theirs)));
  }
  const wanted = (await loadModel(readFileSync(modelPath))).decide(x).flat();
  const found: number[] = model.decide(x).flat();
  return found.every((value, at) => Math.abs(value - wanted[at]) < 1e-3 * (1 + Math.abs(value))) ? 'same' : 'certified';
}

describe.skipIf(!libsvm)('300 random problems', () => {
  test.each([0, 1, 2, 3, 4])('agree with svm-train -s %i, or are certified by the KKT check', async (type) => {
    const counts = { same: 0, certified: 0, 'no margin': 0 };
    for (let seed = type; seed < 300; seed += 5) counts[await compare(seed)]++;
    expect(counts.same).toBeGreaterThanOrEqual(48);
  });
});
