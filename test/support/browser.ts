import { execFileSync } from 'node:child_process';
import { cpSync, mkdirSync, realpathSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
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
