import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { afterAll, beforeAll } from 'vitest';
import { projectWithPackage } from '../support/browser.ts';

/** Serves the packed playground for a suite. The address is right once the tests have begun. */
export function servePlayground(): URL {
  const project = projectWithPackage();
  const url = new URL('about:blank');
  let server: ReturnType<typeof spawn>;
  beforeAll(async () => {
    server = spawn(process.execPath, [join(project, 'node_modules/maxmargin/dist/bin/maxmargin.js'), 'playground']);
    url.href = /http\S+/.exec(await once(server.stdout, 'data'))[0];
  });
  afterAll(() => server.kill());
  return url;
}
