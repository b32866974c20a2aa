// Runs the `sh` and `ts` blocks of each page, in order, in a folder where the package is installed by a link.
import { execFile } from 'node:child_process';
import { existsSync, mkdirSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { basename, delimiter, dirname, join, resolve } from 'node:path';
import { promisify } from 'node:util';
import { transformSync } from 'esbuild';
import { beforeAll, expect, test } from 'vitest';
import manifest from '../../package.json' with { type: 'json' };
import { scratchFolder } from '../support/cli.ts';

const root = scratchFolder();
const bins = join(root, 'node_modules/.bin');
const env = { ...process.env, PATH: bins + delimiter + process.env.PATH };

const pages = ['README.md', ...readdirSync('docs').map((file) => `docs/${file}`)]
  .filter((path) => path.endsWith('.md'))
  .map((path) => {
    const text = readFileSync(path, 'utf8');
    const blocks = [...text.matchAll(/^```(sh|ts)\n(.*?)^```$/gms)].map(([, language, code]) => ({ language, code }));
    return { path, text, blocks };
  });

const run = (program, args, cwd) =>
  promisify(execFile)(program, args, { cwd, env }).catch((error) => {
    throw new Error(`${error.message}\n${error.stdout}`);
  });

beforeAll(() => {
  mkdirSync(bins, { recursive: true });
  symlinkSync(resolve('.'), join(root, 'node_modules/maxmargin'));
  symlinkSync(resolve('node_modules/@types'), join(root, 'node_modules/@types'));
  for (const [name, path] of Object.entries(manifest.bin)) symlinkSync(resolve(path), join(bins, name));
});

test.concurrent.each(pages.filter(({ blocks }) => blocks.length > 0))(
  'the examples of $path run',
  { timeout: 180_000 },
  async (page) => {
    const folder = join(root, basename(page.path, '.md'));
    mkdirSync(folder);
    for (const { language, code } of page.blocks) {
      if (language === 'sh') await run('bash', ['-eo', 'pipefail', '-c', code], folder);
      else
        await run(process.execPath, ['--input-type=module', '-e', transformSync(code, { loader: 'ts' }).code], folder);
    }
  },
);

test('the TypeScript examples compile against the published types', async () => {
  const files = pages.flatMap(({ path, blocks }) =>
    blocks.flatMap(({ language, code }, at) => {
      if (language !== 'ts') return [];
      const file = `${basename(path, '.md')}-${at + 1}.mts`;
      writeFileSync(join(root, file), code);
      return file;
    }),
  );
  expect(files.length).toBeGreaterThan(0);
  const flags = ['--noEmit', '--strict', '--module', 'nodenext', '--target', 'es2023', '--types', 'node'];
  await run(resolve('node_modules/.bin/tsc'), [...flags, ...files], root);
});

test('links between pages lead somewhere', () => {
  const broken = pages.flatMap(({ path, text }) =>
    [...text.matchAll(/\]\((?!\w+:|#)([^)#\s]+)/g)]
      .filter(([, target]) => !existsSync(join(dirname(path), target)))
      .map(([, target]) => `${path}: ${target}`),
  );
  expect(broken).toEqual([]);
});
