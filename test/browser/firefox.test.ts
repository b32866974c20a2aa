// Playwright drives only its own build of Firefox, so here the page runs by itself and posts what it found.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { build } from 'esbuild';
import { expect, onTestFinished, test } from 'vitest';
import { ISOLATION, serveFolder } from '../support/browser.ts';
import { scratchFolder } from '../support/cli.ts';
import { needs } from '../support/needs.ts';
import { trainAndPredict } from './in-firefox.mjs';

const firefox = needs('firefox');
const site = scratchFolder();

const PAGE = `
  import { trainAndPredict } from './in-firefox.mjs';
  trainAndPredict()
    .catch(String)
    .then((values) => fetch('/', { method: 'POST', body: JSON.stringify({ isolated: crossOriginIsolated, values }) }));`;

/** With no names resolved, a new profile calls none of Mozilla's services. */
const PREFERENCES = {
  'network.dns.disabled': true,
  'network.trr.mode': 5,
  'network.connectivity-service.enabled': false,
};

function openInFirefox(url: string): void {
  const profile = mkdtempSync(join(site, 'profile-'));
  const lines = Object.entries(PREFERENCES).map(([name, value]) => `user_pref("${name}", ${value});\n`);
  writeFileSync(join(profile, 'user.js'), lines.join(''));
  const env = { ...process.env, HOME: profile };
  const browser = spawn(firefox, ['--headless', '--profile', profile, url], { env, stdio: 'ignore', detached: true });
  const closed = once(browser, 'close');
  onTestFinished(async () => {
    // Its whole group, or its children would still be writing to the profile when that is removed.
    process.kill(-browser.pid, 'SIGKILL');
    await closed;
  });
}

test.skipIf(!firefox).each([true, false])(
  'Firefox trains and predicts as Node does, with isolation %s',
  async (isolated) => {
    const stdin = { contents: PAGE, resolveDir: 'test/browser' };
    await build({ stdin, bundle: true, format: 'esm', outfile: join(site, 'main.js'), logLevel: 'error' });
    writeFileSync(join(site, 'index.html'), '<!doctype html><script type="module" src="main.js"></script>');
    const found = await new Promise((resolve) =>
      serveFolder(site, isolated ? ISOLATION : {}, resolve).then(openInFirefox),
    );
    expect(found).toEqual({ isolated, values: (await trainAndPredict()).map((value) => expect.closeTo(value, 2)) });
  },
);
