// The models and the answers are written by scripts/freeze-scikit-learn.py, which also checks what the recipe refuses.
import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { loadModel } from '../../src/index.ts';
import { expectClose, toSparse } from '../support/problems.ts';

const read = (name) => readFileSync(`test/fixtures/scikit-learn/${name}`);
const { recipe, names, rows, answers } = JSON.parse(String(read('answers.json')));

test('the stored models come from the recipe as the docs have it', () => {
  const code = readFileSync('docs/migrating.md', 'utf8').match(/(?<=```python\n).*?(?=```)/gs);
  expect(createHash('sha1').update(code.join('')).digest('hex')).toBe(recipe);
});

test.each(Object.entries(answers))('%s answers as in scikit-learn', async (name, wanted) => {
  const model = await loadModel(read(`${name}.model`));
  expect(model.task).toBe(name === 'one-class' ? name : name.includes('svr') ? 'regress' : 'classify');
  const records = rows.map((row) => Object.fromEntries(names.map((name, k) => [name, row[k]]).reverse()));
  for (const x of [rows, wanted.named ? records : toSparse(rows)]) {
    if (wanted.predict_proba) expectClose(model.probabilities(x), wanted.predict_proba, 0.005);
    else if (model.task === 'regress') expectClose(model.predict(x), wanted.predict, 1e-9);
    else {
      expect(model.predict(x)).toEqual(wanted.predict);
      const sign = model.classes?.length > 2 && model.data.multiclass === 'ovo' ? -1 : 1;
      const decisions = wanted.decision_function.flat().map((value) => sign * value);
      expectClose(model.decide(x), decisions, 1e-9);
    }
  }
  expect(() => model.predict([[1, 2, 3, 4]])).toThrow(/4 columns/);
});

test("the docs' example predicts its label", async () => {
  expect((await loadModel(read('iris.model'))).predict([[5.1, 3.5, 1.4, 0.2]])).toEqual(['setosa']);
});
