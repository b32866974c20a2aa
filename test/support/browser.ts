import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, mkdirSync, realpathSync, symlinkSync, writeFileSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { createServer } from 'node:http';
import { dirname, join } from 'node:path';
import { json } from 'node:stream/consumers';
import { type Browser, type BrowserContextOptions, chromium, type Page } from 'playwright-core';
import { afterAll, beforeAll, expect, onTestFinished } from 'vitest';
import manifest from '../../package.json' with { type: 'json' };
import { scratchFolder } from './cli.ts';

/** A project outside the checkout that has the packed package, with links to its dependencies in place of a download. */
export function projectWithPackage(): string {
  const project = scratchFolder();
  beforeAll(() => {
    const staged = join(project, 'staged');
    cpSync('dist', join(staged, 'dist'), { recursive: true });
    // Without its scripts, packing does not build it again.
    writeFileSync(join(staged, 'package.json'), JSON.stringify({ ...manifest, scripts: {} }));
    const tarball = execFileSync('npm', ['pack', '--silent', staged], { cwd: project, encoding: 'utf8' }).trim();
    const installed = join(project, 'node_modules/maxmargin');
    mkdirSync(installed, { recursive: true });
    execFileSync('tar', ['-xzf', join(project, tarball), '-C', installed, '--strip-components=1']);
    for (const name of Object.keys(manifest.dependencies)) {
      const link = join(project, 'node_modules', name);
      mkdirSync(dirname(link), { recursive: true });
      symlinkSync(realpathSync(join('node_modules', name)), link);
    }
  });
  return project;
}

/** Starts Chromium for a suite. Each page that the result opens closes with its test, and must throw nothing uncaught. */
export function useBrowser(
  executablePath: string,
  args: string[] = [],
): (url: string, options?: BrowserContextOptions) => Promise<Page> {
  let browser: Browser;
  beforeAll(async () => {
    browser = await chromium.launch({ executablePath, args });
  });
  afterAll(() => browser.close());
  return async (url, options) => {
    const page = await browser.newPage(options);
    const uncaught: Error[] = [];
    page.on('pageerror', (error) => uncaught.push(error));
    onTestFinished(async () => {
      await page.close();
      expect(uncaught).toEqual([]);
    });
    await page.goto(url);
    return page;
  };
}

export const ISOLATION = {
  'Cross-Origin-Opener-Policy': 'same-origin',
  'Cross-Origin-Embedder-Policy': 'require-corp',
};

/** Serves a folder for one test, with no charset and these headers. `onPost` gets the JSON that a page sends back. */
export async function serveFolder(folder: string, headers = {}, onPost?: (value: unknown) => void): Promise<string> {
  const server = createServer(async (request, response) => {
    const { method, url } = request;
    if (method === 'POST') onPost(await json(request));
    const body = await readFile(join(folder, url === '/' ? 'index.html' : url)).catch(() => undefined);
    const type = url.endsWith('.js') ? 'text/javascript' : 'text/html';
    response.writeHead(body ? 200 : 404, { ...headers, 'Content-Type': type }).end(body);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close());
  return `http://127.0.0.1:${server.address().port}/`;
}
