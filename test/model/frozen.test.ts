// Users keep their model files. If this fails, change the code: the fixtures are never written again.
import { readdirSync, readFileSync } from 'node:fs';
import { expect, it } from 'vitest';
import { loadModel } from '../../src/predict.ts';

const FOLDER = 'test/fixtures/models';
const names = readdirSync(FOLDER).flatMap((file) => file.match(/^.*(?=\.model$)/) ?? []);
const overlap = (a, b) => a.reduce((sum, value, k) => sum + Math.min(Math.abs(value), Math.abs(b[k])), 0);
/** A later release may sum in another order. */
const allowRounding = (_, value) => (typeof value === 'number' ? expect.closeTo(value, 8) : value);

it.each(names)('the frozen model %s gives its answers', async (name) => {
  const text = readFileSync(`${FOLDER}/${name}.json`, 'utf8');
  const { x } = JSON.parse(text);
  const model = await loadModel(readFileSync(`${FOLDER}/${name}.model`), { kernel: overlap });
  for (const [method, wanted] of Object.entries(JSON.parse(text, allowRounding).answers)) {
    expect(model[method](x), method).toEqual(wanted);
  }
});
