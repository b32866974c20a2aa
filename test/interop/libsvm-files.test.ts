import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { exportModel, train } from '../../src/index.ts';
import { loadModel, MaxMarginError } from '../../src/predict.ts';
import { runCli, runJson, scratchFolder } from '../support/cli.ts';
import { libsvm, libsvmText, numbersIn, real } from '../support/libsvm.ts';
import { expectClose, makeRows } from '../support/problems.ts';

const folder = scratchFolder();
const at = (name: string) => join(folder, name);
const { x, labels, targets } = makeRows(2, 90, 3, 4);
const fresh = makeRows(3, 50, 3, 4).x;
const load = (text: string) => loadModel(new TextEncoder().encode(text));

const SMALL = `svm_type c_svc
kernel_type rbf
gamma 0.5
nr_class 2
total_sv 2
rho 0.25
label 1 -1
probA -2
probB 0.5
nr_sv 1 1
SV
1.5 1:1 2:2 
-1.5 2:-1 
`;

describe('reading', () => {
  test('two classes are sorted, and wider rows are read since the file gives no width', async () => {
    const model = await load(SMALL.replaceAll('\n', '\r\n'));
    const decision = 1.5 * Math.exp(-0.5 * 5) - 1.5 * Math.exp(-0.5 * 3) - 0.25;
    const positive = 1 / (1 + Math.exp(-2 * decision + 0.5));
    expect(model.classes).toEqual([-1, 1]);
    expectClose(model.decide([[1, 0, 1]]), [decision], 1e-6);
    expectClose(model.probabilities([[1, 0, 1]]), [1 - positive, positive], 1e-6);
    expect((await loadModel(model.toBytes())).decide([[1, 0, 1]])).toEqual(model.decide([[1, 0, 1]]));
  });

  test("a regressor's intervals follow its Laplace scale", async () => {
    const model = await load(
      'svm_type nu_svr\nkernel_type linear\nnr_class 2\ntotal_sv 1\nrho -1\nprobA 2\nSV\n3 2:1\n',
    );
    const [{ low, prediction, high }] = model.intervals([[9, 2]], 0.9);
    expectClose([low, prediction, high], [7 + 2 * Math.log(0.1), 7, 7 - 2 * Math.log(0.1)], 1e-9);
    expect(model.weights).toEqual([0, 3]);
  });

  test('a file cut anywhere is refused', async () => {
    for (let end = 0; end < SMALL.length; end++) {
      await expect(load(SMALL.slice(0, end))).rejects.toMatchObject({ code: 'invalid-model' });
    }
  });

  test('an altered file is refused or predicts finite numbers', async () => {
    const words = SMALL.split(/([\s:])/);
    const strange = [
      '',
      '0',
      '-1',
      '3',
      '1.5',
      '1e9',
      '4e18',
      'nan',
      'x',
      '\n',
      'SV',
      '0:1',
      'precomputed',
      'linear',
      'one_class',
    ];
    const edits = fc.array(fc.tuple(fc.nat(words.length - 1), fc.constantFrom(...strange)), {
      minLength: 1,
      maxLength: 3,
    });
    const property = fc.asyncProperty(edits, async (changes) => {
      const text = changes.reduce((all, [place, word]) => all.with(place, word), words).join('');
      try {
        expect(
          (await load(text))
            .decide([[1, 2, 3, 4]])
            .flat()
            .every(Number.isFinite),
        ).toBe(true);
      } catch (error) {
        if (!(error instanceof MaxMarginError)) throw error;
      }
    });
    await fc.assert(property, { seed: 1, numRuns: 1500 });
  });
});

describe.skipIf(!libsvm)('the real svm-predict gives our predictions from an export', () => {
  test.each([
    ['classify', { kernel: 'polynomial' }],
    ['classify', { multiclass: 'ovr' }],
    ['classify', { kernel: 'linear' }],
    ['classify', { kernel: 'linear', multiclass: 'ovo', loss: 'squared-hinge', scale: 'standard' }],
    ['classify', { probability: true }],
    ['classify', { landmarks: 20 }],
    ['regress', { kernel: 'linear', scale: 'range' }],
    ['regress', { epsilon: 100 }],
    ['one-class', { svdd: true }],
  ] as const)('%s %j', async (task, options) => {
    const model = await train(task, { x, y: task === 'regress' ? targets : labels }, options);
    const { bytes } = await exportModel(model, 'libsvm');
    writeFileSync(at('model'), bytes);
    writeFileSync(at('test'), libsvmText(fresh, labels));
    const probable = 'probability' in options;
    expect(real('svm-predict', ['-b', probable ? '1' : '0', at('test'), at('model'), at('out')]).status).toBe(0);
    const wanted = model.predict(fresh);
    const rows = probable
      ? [model.classes, ...model.probabilities(fresh).map((row, k) => [wanted[k], ...row])]
      : wanted;
    expectClose(numbersIn(readFileSync(at('out'), 'utf8')), rows, 1e-5);
    expectClose((await loadModel(bytes)).predict(fresh), wanted, 1e-5);
  });
});

test.each([
  [{ x, y: labels }, { kernel: 'laplacian' }, /the laplacian kernel/],
  [{ x, y: labels }, { scale: 'standard' }, /the scaling of the columns/],
  [{ x, y: labels }, { multiclass: 'ovr', probability: true }, /probabilities of one class against the rest/],
  [{ x, y: labels.map((label) => `c${label}`) }, {}, /the label "c0"/],
  [{ x, y: labels.map((label) => label / 2) }, {}, /the label 0.5/],
  [{ rows: labels.map((y, row) => ({ y, size: x[row][0], colour: `c${row % 3}` })), target: 'y' }, {}, /"colour"/],
] as const)('what would be lost is named: %#', async (data, options, message) => {
  const exporting = exportModel(await train('classify', data, options), 'libsvm');
  await expect(exporting).rejects.toMatchObject({ code: 'unsupported', message: expect.stringMatching(message) });
});

test('export writes a LIBSVM model, which inspect and predict open', async () => {
  const model = await train('classify', { x, y: labels });
  writeFileSync(at('own.model'), model.toBytes());
  const cwd = folder;
  expect((await runCli(['export', 'own.model', '--to', 'libsvm', '-o', 'exported'], { cwd })).status).toBe(0);
  expect((await runJson(['inspect', 'exported'], { cwd })).supportVectors).toBe(model.supportRows.length);
  const { stdout } = await runCli(['predict', 'exported', '-'], { cwd, input: libsvmText(fresh, labels) });
  expect(numbersIn(stdout)).toEqual(model.predict(fresh));
});
