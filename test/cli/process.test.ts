import { spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdtempSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, test, vi } from 'vitest';
import { binPath, outcomeOf, runCli, scratchFolder, startCli } from '../support/cli.ts';

const root = scratchFolder();
const [data, model] = [join(root, 'rows.svm'), join(root, 'rows.model')];
const emptyFolder = () => mkdtempSync(join(root, 'run-'));
const inShell = (line, cwd) =>
  spawnSync('bash', ['-c', `maxmargin() { node ${binPath()} "$@"; }; ${line}`], { cwd, encoding: 'utf8' });

beforeAll(async () => {
  await runCli(['generate', 'moons', '--rows', '40000', '--noise', '1', '--format', 'libsvm', '-o', data]);
  inShell(`head -200 ${data} | maxmargin train - -o ${model}`, root);
});

test('Ctrl-C in training exits with 130 and leaves the old model as it was', async () => {
  const cwd = emptyFolder();
  writeFileSync(join(cwd, 'rows.model'), 'old');
  const child = startCli(['train', data, '-c', '1e6', '-g', '10'], { cwd });
  const outcome = outcomeOf(child);
  await once(child.stderr, 'data');
  child.kill('SIGINT');
  expect(await outcome).toMatchObject({ status: 130, stdout: '' });
  expect(readdirSync(cwd)).toEqual(['rows.model']);
  expect(readFileSync(join(cwd, 'rows.model'), 'utf8')).toBe('old');
});

test.each(['SIGINT', 'SIGHUP'])('%s while predict waits for its input leaves no file', async (signal) => {
  const cwd = emptyFolder();
  const child = startCli(['predict', model, '-', '-o', 'out.csv'], { cwd });
  const outcome = outcomeOf(child);
  await vi.waitUntil(() => readdirSync(cwd).length > 0, { timeout: 30_000 });
  child.kill(signal);
  expect((await outcome).status).toBe(130);
  expect(readdirSync(cwd)).toEqual([]);
});

test('predict answers before its input ends, and stops quietly when its reader does', () => {
  const line = `yes '0 1:0.5 2:0.5' | maxmargin predict ${model} - | head -2; exit \${PIPESTATUS[1]}`;
  expect(inShell(line, root)).toMatchObject({
    status: 0,
    stdout: expect.stringMatching(/^prediction\n[01]\n$/),
    stderr: '',
  });
});

test.skipIf(!existsSync('/dev/full'))('a full disk is an error that names it', () => {
  for (const line of [`maxmargin inspect ${model} > /dev/full`, 'maxmargin generate moons -o /dev/full']) {
    expect(inShell(line, root)).toMatchObject({
      status: 1,
      stderr: expect.stringMatching(/^error: .*disk is full\.\n$/m),
    });
  }
});

test('a write that fails halfway leaves nothing', () => {
  const cwd = emptyFolder();
  const outcome = inShell(`ulimit -f 8; maxmargin predict ${model} ${data} -o out.csv`, cwd);
  expect(outcome).toMatchObject({ status: 1, stderr: expect.stringContaining('Cannot write out.csv') });
  expect(readdirSync(cwd)).toEqual([]);
});

test('a mistyped flag does not show its password', async () => {
  const { stderr } = await runCli(['train', data, '--rediss=redis://:open sesame@localhost']);
  expect(stderr).toMatch(/unknown option '--rediss=redis:\/\/…@localhost'/);
});

test("a label's line break stays on its line", () => {
  const table = `printf 'a,y\\n1,"x\\nz"\\n2,"x\\nz"\\n8,w\\n9,w\\n' > t.csv`;
  const { stdout } = inShell(
    `${table}; maxmargin train t.csv >&2; maxmargin explain t.model t.csv --row 1`,
    emptyFolder(),
  );
  expect(stdout).toContain('Row 1 is predicted as x\\nz.');
});
