// Installs the package as a user does. It needs npm's registry or its cache, so it runs in CI and on request.
import { execFile } from 'node:child_process';
import { cpSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { beforeAll, describe, expect, test } from 'vitest';
import manifest from '../../package.json' with { type: 'json' };
import { scratchFolder } from '../support/cli.ts';

const root = scratchFolder();
const clone = join(root, 'clone');
// npm passes its own settings to the tests, the project's folder among them.
const env = Object.fromEntries(
  Object.entries(process.env).filter(([name]) => !/^npm_(config_local_prefix|package|lifecycle)/.test(name)),
);
const shell = async (command, cwd) =>
  (await promisify(execFile)('bash', ['-eo', 'pipefail', '-c', command], { cwd, env })).stdout;
const INSTALL = 'npm install --prefer-offline --no-audit --no-fund';

/** Large enough to start threads, which must not keep the process alive. */
const PROGRAM = `
  trainClassifier(generateSamples('moons', { rows: 6000, noise: 0.3 }))
    .then((model) => loadModel(model.toBytes()))
    .then((model) => console.log(model.predict([[-1, 0.5], [2, 0]]).join(), typeof readDataset));`;

async function expectCommandTrains(bin, folder) {
  const printed = await shell(`${bin} generate moons | ${bin} train - --test 0.2 --json --report report.html`, folder);
  expect(JSON.parse(printed).test.accuracy).toBeGreaterThan(0.95);
}

if (!process.env.CI) process.stderr.write('Skipped: the tests that install the package. Set CI=true to run them.\n');

describe.skipIf(!process.env.CI)('installed outside the checkout', { timeout: 300_000 }, () => {
  beforeAll(async () => {
    const files = await shell(
      'git ls-files --cached --others --exclude-standard | xargs ls -d 2>/dev/null || true',
      '.',
    );
    for (const file of files.trim().split('\n')) cpSync(file, join(clone, file));
    await shell(
      'git init -q && git add -A && git -c user.name=test -c user.email=test@example.com commit -qm Copy',
      clone,
    );
  });

  test('from a tarball, the command, import and require all train, and the process exits by itself', async () => {
    const project = join(root, 'project');
    mkdirSync(project);
    // npm would run `prepare` again, and rebuild dist under the other tests.
    const { prepare: _, ...scripts } = manifest.scripts;
    const staged = join(root, 'staged');
    cpSync(clone, staged, { recursive: true });
    cpSync('dist', join(staged, 'dist'), { recursive: true });
    writeFileSync(join(staged, 'package.json'), JSON.stringify({ ...manifest, scripts }));
    await shell(`echo {} > package.json && ${INSTALL} ./$(npm pack --silent ${staged})`, project);

    await expectCommandTrains('node_modules/.bin/maxmargin', project);
    const names = { '': 'generateSamples, trainClassifier', '/predict': 'loadModel', '/node': 'readDataset' };
    const loaders = {
      'program.mjs': (list, entry) => `import { ${list} } from 'maxmargin${entry}';`,
      'program.cjs': (list, entry) => `const { ${list} } = require('maxmargin${entry}');`,
    };
    for (const [file, load] of Object.entries(loaders)) {
      writeFileSync(
        join(project, file),
        Object.entries(names)
          .map(([entry, list]) => load(list, entry))
          .join('\n') + PROGRAM,
      );
      expect(await shell(`node ${file}`, project)).toBe('0,1 function\n');
    }
  });

  test('from a git URL, globally, it builds itself and the command trains', async () => {
    await shell(`${INSTALL} --global --install-links --prefix global git+file://${clone}`, root);
    await expectCommandTrains('global/bin/maxmargin', root);
  });
});
