// The packed package in Chromium, from a production build by Vite. In a page, `mm` is the library.
import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { build, type PreviewServer, preview } from 'vite';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { crossValidate, generateSamples, loadModel, trainClassifier } from '../../src/index.ts';
import { ISOLATION, projectWithPackage, useBrowser } from '../support/browser.ts';
import { judge } from '../support/kkt.ts';
import { needs } from '../support/needs.ts';
import { makeRows, toDense } from '../support/problems.ts';

const chromium = needs('chromium');
const WITHOUT_WORKERS = "default-src 'self'; script-src 'self' 'wasm-unsafe-eval'; img-src data:";
/** The least that the docs ask of a content security policy. */
const POLICY = `${WITHOUT_WORKERS}; worker-src blob:; style-src 'unsafe-inline'`;

function expectClose(actual: number[], expected: number[], within: number) {
  expect(actual).toHaveLength(expected.length);
  expect(actual.reduce((most, value, k) => Math.max(most, Math.abs(value - expected[k])), 0)).toBeLessThan(within);
}

describe.skipIf(!chromium)('in Chromium', () => {
  const root = projectWithPackage();
  const open = useBrowser(chromium, ['--enable-unsafe-webgpu']);
  const servers: PreviewServer[] = [];
  const settings = { root, configFile: false, logLevel: 'error' } as const;

  async function serve(headers: Record<string, string>): Promise<string> {
    const server = await preview({ ...settings, preview: { host: '127.0.0.1', port: 0, headers } });
    servers.push(server);
    return server.resolvedUrls.local[0];
  }

  beforeAll(async () => {
    cpSync('test/browser/site', root, { recursive: true });
    cpSync('examples/web', join(root, 'example'), { recursive: true });
    const input = ['index.html', 'example/index.html'].map((page) => join(root, page));
    await build({ ...settings, build: { rolldownOptions: { input } } });
  });
  afterAll(() => Promise.all(servers.map((server) => server.close())));

  describe.each([true, false])('with isolation %s', (isolated) => {
    let url: string;
    beforeAll(async () => {
      url = await serve({ ...(isolated && ISOLATION), 'Content-Security-Policy': POLICY });
    });

    test("trains Node's model, and solves nothing on the main thread", async () => {
      const page = await open(url);
      const found = await page.evaluate(async () => {
        const data = mm.generateSamples('blobs', { rows: 1000, noise: 3 });
        const { Instance } = WebAssembly;
        WebAssembly.Instance = undefined;
        const model = await mm.trainClassifier(data, { threads: 2 });
        const alone = await mm.trainClassifier(data, { threads: 1 });
        WebAssembly.Instance = Instance;
        const isSame = String(model.toBytes()) === String(alone.toBytes());
        return { isolated: crossOriginIsolated, isSame, decisions: model.decide(data.x) };
      });
      expect(found).toMatchObject({ isolated, isSame: true });
      const data = generateSamples('blobs', { rows: 1000, noise: 3 });
      expectClose(found.decisions.flat(), (await trainClassifier(data)).decide(data.x).flat(), 0.01);
    });

    test('every kind of solver crosses to the worker and back', async () => {
      const kinds = [
        { solver: 'platt-smo' },
        { kernel: 'linear' },
        { kernel: 'linear', solver: 'gradient-descent' },
        { landmarks: 30 },
      ];
      const page = await open(url);
      for (const options of kinds) {
        const found = await page.evaluate(async (options) => {
          const data = mm.generateSamples('blobs', { rows: 300 });
          return (await mm.crossValidate(mm.trainClassifier, data, options)).predictions;
        }, options);
        expect(found).toEqual(
          (await crossValidate(trainClassifier, generateSamples('blobs', { rows: 300 }), options)).predictions,
        );
      }
    });

    test('reports progress, is cancelled, keeps a time limit, and then trains again', async () => {
      const page = await open(url);
      const found = await page.evaluate(async () => {
        // The page stops waiting at once, so only a worker's own answer shows that it has stopped too.
        const stopped = Promise.withResolvers();
        globalThis.Worker = class extends Worker {
          constructor(url) {
            super(url);
            this.addEventListener('message', ({ data }) => data.error?.code === 'aborted' && stopped.resolve());
          }
        };
        const endless = [
          mm.generateSamples('blobs', { rows: 30_000, features: 10, noise: 9 }),
          { cost: 1e4, threads: 2 },
        ];
        const controller = new AbortController();
        const onProgress = () => controller.abort();
        const cancelled = await mm
          .trainClassifier(endless[0], { ...endless[1], signal: controller.signal, onProgress })
          .catch((error) => error);
        await stopped.promise;
        const limited = await mm.trainClassifier(endless[0], { ...endless[1], timeLimit: 0.3 });
        const fractions = [];
        const model = await mm.trainClassifier(mm.generateSamples('blobs', { rows: 2000, noise: 3 }), {
          onProgress: ({ fraction }) => fractions.push(fraction),
        });
        return {
          cancelled: cancelled instanceof mm.MaxMarginError && cancelled.code,
          converged: [limited.training.converged, model.training.converged],
          fractions,
        };
      });
      expect(found).toMatchObject({ cancelled: 'aborted', converged: [false, true] });
      expect(found.fractions).toEqual(found.fractions.toSorted((a, b) => a - b));
      expect(found.fractions[0]).toBeLessThan(1);
      expect(found.fractions.at(-1)).toBe(1);
      // A coordinator and its helper, or two that share nothing.
      const cores = await page.evaluate(() => navigator.hardwareConcurrency);
      await expect.poll(() => page.workers().length, { timeout: 30_000 }).toBeGreaterThanOrEqual(Math.min(2, cores));
    });

    test("a solver's error and a listener's both reach the caller, and a custom kernel trains", async () => {
      const found = await (await open(url)).evaluate(async () => {
        const xor = {
          x: [
            [0, 0],
            [1, 1],
            [0, 1],
            [1, 0],
          ],
          y: ['even', 'even', 'odd', 'odd'],
        };
        const compute = (a, b) => (a[0] * b[0] + a[1] * b[1] + 1) ** 2;
        const onProgress = () => {
          throw new Error('from the listener');
        };
        return [
          await mm.trainClassifier(xor, { kernel: 'linear', cost: Infinity }).catch((error) => error.code),
          await mm.trainClassifier(xor, { onProgress }).catch((error) => error.message),
          (await mm.trainClassifier(xor, { kernel: { type: 'custom', compute }, cost: 100 })).predict(xor.x).join(),
        ];
      });
      expect(found).toEqual(['not-separable', 'from the listener', 'even,even,odd,odd']);
    });

    test('trains and predicts on the GPU, whose code it loads only then', async () => {
      const { x, labels: y } = makeRows(3, isolated ? 4200 : 400, 7);
      const page = await open(url);
      const found = await page.evaluate(
        async (data) => {
          const gpuFiles = async () => {
            const files = performance.getEntriesByType('resource').map(async ({ name }) => (await fetch(name)).text());
            return (await Promise.all(files)).filter((text) => text.includes('@compute')).length;
          };
          const { training } = await mm.trainClassifier(data);
          const before = await gpuFiles();
          const model = await mm.trainClassifier(data, { device: 'gpu' });
          const rows = data.x.slice(0, 300);
          const decisions = await model.decideAsync(rows, { device: 'gpu' });
          const devices = [training.device, model.training.device];
          return { devices, loaded: [before, await gpuFiles()], decisions, bytes: [...model.toBytes()] };
        },
        { x, y },
      );
      expect(found.devices).toEqual(['cpu', 'gpu']);
      expect(found.loaded[0]).toBe(0);
      expect(found.loaded[1]).toBeGreaterThan(0);
      const model = await loadModel(Uint8Array.from(found.bytes));
      expect(judge({ x: toDense(x), y, formulation: model.data.formulation }, model.data.functions).gap).toBeLessThan(
        1.6e-3,
      );
      expectClose(found.decisions, model.decide(x.slice(0, 300)) as number[], 1e-4);
    });

    test('loads a model made in Node, and predicts as it does', async () => {
      const model = await trainClassifier(generateSamples('blobs', { rows: 1500, noise: 4 }), { probability: true });
      const found = await (await open(url)).evaluate(async (bytes) => {
        const model = await mm.loadModel(Uint8Array.from(bytes));
        const { x } = mm.generateSamples('blobs', { rows: 40_000, noise: 4, seed: 1 });
        const labels = [await model.predictAsync(x), model.predict(x)].map((labels) => labels.join(''));
        return { labels, saved: Array.from(model.toBytes()), probabilities: model.probabilities([[1, 2]])[0] };
      }, Array.from(model.toBytes()));
      const labels = model.predict(generateSamples('blobs', { rows: 40_000, noise: 4, seed: 1 }).x).join('');
      expect(found.labels).toEqual([labels, labels]);
      expect(found.saved).toEqual(Array.from(model.toBytes()));
      expectClose(found.probabilities, model.probabilities([[1, 2]])[0], 1e-9);
    });
  });

  test('the charts are fetched only with maxmargin/report', async () => {
    const page = await open(await serve({}));
    const hasCharts = () =>
      page.evaluate(async () => {
        const scripts = performance.getEntriesByType('resource').map(async ({ name }) => (await fetch(name)).text());
        return (await Promise.all(scripts)).some((script) => script.includes('--plot-background'));
      });
    expect(await hasCharts()).toBe(false);
    const report = await page.evaluate(async () => {
      const comparison = await mm.compareSolvers(mm.generateSamples('linear', { rows: 100 }));
      return (await mm.loadReports()).comparisonReport(comparison);
    });
    expect(report).toContain('aria-label="Loss by iteration"');
    expect(await hasCharts()).toBe(true);
  });

  test('a policy that forbids workers gives an error with the cure', async () => {
    const page = await open(await serve({ 'Content-Security-Policy': WITHOUT_WORKERS }));
    const attempt = () =>
      mm.trainClassifier(mm.generateSamples('moons')).catch((error) => `${error.code}: ${error.message}`);
    for (let times = 0; times < 2; times++) expect(await page.evaluate(attempt)).toMatch(/^worker: .*worker-src blob:/);
  });

  test('the example page trains', async () => {
    const page = await open(`${await serve({})}example/`);
    expect(await page.locator('output:not(:empty)').textContent()).toMatch(/^Accuracy: 0\.9[5-9]/);
  });
});
