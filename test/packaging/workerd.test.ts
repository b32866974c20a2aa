// The packed `maxmargin/predict` on workerd, the runtime of Cloudflare Workers, bundled under Wrangler's conditions.
import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { build } from 'esbuild';
import { describe, expect, test } from 'vitest';
import { generateSamples, trainClassifier } from '../../src/index.ts';
import { projectWithPackage } from '../support/browser.ts';
import { needs } from '../support/needs.ts';

const tools = needs('tools');
const FOLDER = 'test/fixtures/models';

const WORKER = `
  import { loadModel } from 'maxmargin/predict';
  import cases from './cases.json';
  const kernel = (a, b) => a.reduce((sum, value, k) => sum + Math.min(Math.abs(value), Math.abs(b[k])), 0);
  export default {
    async test() {
      const found = [];
      for (const { bytes, x, answers } of cases) {
        const model = await loadModel(Uint8Array.from(bytes), { kernel });
        const theirs = {};
        for (const method in answers) theirs[method] = await model[method](x);
        found.push(theirs);
      }
      console.log(JSON.stringify(found));
    },
  };`;

const configOf = (date: string, flags: string[]) => `
  using Workerd = import "/workerd/workerd.capnp";
  const config :Workerd.Config = (services = [(name = "main", worker = (
    modules = [(name = "main.js", esModule = embed "out/main.js"), (name = "kernels.wasm", wasm = embed "out/kernels.wasm")],
    compatibilityDate = "${date}",
    compatibilityFlags = ${JSON.stringify(flags)},
  ))]);`;

function frozenCases() {
  return readdirSync(FOLDER)
    .filter((file) => file.endsWith('.model'))
    .map((file) => ({
      bytes: [...readFileSync(join(FOLDER, file))],
      ...JSON.parse(readFileSync(join(FOLDER, file.replace(/model$/, 'json')), 'utf8')),
    }));
}

/** Long enough to ask for threads, and to pause. */
async function largeCase() {
  const model = await trainClassifier(generateSamples('moons', { rows: 8000, noise: 0.5 }));
  const x = Array.from({ length: 20_000 }, (_, row) => [2 * Math.sin(row), Math.cos(7 * row)]);
  return { bytes: [...model.toBytes()], x, answers: { predictAsync: model.predict(x) } };
}

describe.skipIf(!tools)('on workerd', () => {
  const project = projectWithPackage();

  test.each([
    ['2024-01-01', []],
    ['2026-01-01', []],
    ['2026-01-01', ['nodejs_compat']],
  ])('every kind of model gives its answers, at the compatibility date %s with the flags %j', async (date, flags) => {
    const cases = [...frozenCases(), await largeCase()];
    writeFileSync(join(project, 'cases.json'), JSON.stringify(cases));
    writeFileSync(join(project, 'config.capnp'), configOf(date, flags));
    await build({
      stdin: { contents: WORKER, resolveDir: project },
      outfile: join(project, 'out/main.js'),
      bundle: true,
      format: 'esm',
      conditions: ['workerd', 'worker', 'browser'],
      loader: { '.wasm': 'copy' },
      assetNames: '[name]',
    });
    const options = { cwd: project, encoding: 'utf8', stdio: 'pipe', timeout: 50_000 } as const;
    const printed = execFileSync(join(tools, 'workerd'), ['test', 'config.capnp'], options);
    const allowRounding = (_, value) =>
      typeof value === 'number' && !Number.isInteger(value) ? expect.closeTo(value, 8) : value;
    expect(JSON.parse(printed)).toEqual(JSON.parse(JSON.stringify(cases.map(({ answers }) => answers)), allowRounding));
  });
});
