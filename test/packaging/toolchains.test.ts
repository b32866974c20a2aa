// The packed package under the tools that a user's project is built and tested with, each in its default set-up.
import { execFile } from 'node:child_process';
import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';
import { describe, expect, test } from 'vitest';
import { generateSamples, parseDataset, trainClassifier } from '../../src/index.ts';
import { projectWithPackage, serveFolder, useBrowser } from '../support/browser.ts';
import { needs } from '../support/needs.ts';

const tools = needs('tools');
const chromium = needs('chromium');

describe.skipIf(!tools)('a project that has the package', () => {
  const project = projectWithPackage();

  function write(files: Record<string, string>): void {
    for (const [name, text] of Object.entries(files)) {
      mkdirSync(dirname(join(project, name)), { recursive: true });
      writeFileSync(join(project, name), text);
    }
  }

  /** Resolves to what a program printed, whatever its exit code. */
  const run = (program: string, ...args: string[]) =>
    promisify(execFile)(program, args, { cwd: project }).catch((error) => error);

  test.each([
    ['typed.cts', 'node16', 'node16'],
    ['typed.mts', 'node16', 'node16'],
    ['typed.ts', 'commonjs', 'node10'],
    ['typed.ts', 'esnext', 'bundler'],
  ])(
    'TypeScript finds the types for %s, with the module %s and the resolution %s',
    async (file, module, resolution) => {
      write({
        [file]: `
        import { trainClassifier } from 'maxmargin';
        import { readDataset } from 'maxmargin/node';
        import { Classifier } from 'maxmargin/predict';
        import { modelReport } from 'maxmargin/report';
        export const model: Promise<Classifier> = readDataset('a.csv').then((data) => trainClassifier(data));
        export const wrong: number[] = [trainClassifier, readDataset, Classifier, modelReport];`,
      });
      const flags = ['--noEmit', '--strict', '--skipLibCheck', '--target', 'es2022'];
      const { stdout } = await run(join(tools, 'tsc'), file, ...flags, '-m', module, '--moduleResolution', resolution);
      // With no types, or with `any`, the last line would pass.
      expect(stdout.match(/\(\d+|TS\d+/g).join(' ')).toBe(Array(4).fill('(7 TS2322').join(' '));
    },
  );

  test('Jest requires it, reads a file, trains on threads and predicts', async () => {
    write({
      'package.json': '{}',
      'rows.csv': 'size,label\n1,small\n2,small\n8,large\n9,large\n',
      'train.test.js': `
        const { Classifier, generateSamples, trainClassifier } = require('maxmargin');
        const { readDataset } = require('maxmargin/node');
        const { loadModel } = require('maxmargin/predict');
        test('a table', async () => {
          const model = await loadModel((await trainClassifier(await readDataset('rows.csv'))).toBytes());
          expect(model).toBeInstanceOf(Classifier);
          expect(model.predict([{ size: 1.5 }, { size: 8.5 }])).toEqual(['small', 'large']);
        });
        test('threads', async () => {
          const model = await trainClassifier(generateSamples('moons', { rows: 20000, noise: 0.3 }));
          expect(model.predict([[-1, 0.5], [2, 0]])).toEqual([0, 1]);
        }, 50000);`,
    });
    const { stderr } = await run(join(tools, 'jest'), '--no-cache');
    expect(stderr).toMatch(/^Tests: +2 passed, 2 total/m);
  });

  test("Node's require and import give one copy of it", async () => {
    const same =
      "import('maxmargin').then(({ Classifier }) => console.log(Classifier === require('maxmargin').Classifier))";
    expect((await run(process.execPath, '-e', same)).stdout).toBe('true\n');
  });

  describe.skipIf(!chromium)('and webpack', () => {
    const open = useBrowser(chromium);

    test('trains in a page with no charset', async () => {
      // Its byte-order mark and its numbers are read by code that goes past ASCII.
      const csv = '\ufefflabel,size\nlow,−1’000.5\nlow,−2’000.5\nhigh,1’000.5\nhigh,２’000.5\n';
      write({
        'src/index.js': `
          import { generateSamples, parseDataset, trainClassifier } from 'maxmargin';
          globalThis.decide = async (csv) => {
            const sets = [await parseDataset(csv, { target: 'label' }), generateSamples('moons')];
            return Promise.all(sets.map(async (data) => (await trainClassifier(data)).decide(data.x)));
          };`,
        'dist/index.html': '<!doctype html><link rel="icon" href="data:,"><script src="main.js"></script>',
      });
      expect((await run(join(tools, 'webpack'), '--mode', 'production')).stdout).not.toMatch(/ERROR|Module not found/);
      const page = await open(await serveFolder(join(project, 'dist')));
      expect(await page.evaluate('document.characterSet')).not.toBe('UTF-8');

      const found = (await page.evaluate((csv) => decide(csv), csv)).flat();
      const sets = [await parseDataset(csv, { target: 'label' }), generateSamples('moons')];
      const expected = await Promise.all(sets.map(async (data) => (await trainClassifier(data)).decide(data.x)));
      expect(found).toEqual(expected.flat().map((value) => expect.closeTo(value, 2)));
    });
  });
});
