import { spawnSync } from 'node:child_process';
import {
  existsSync,
  lstatSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { buildSync } from 'esbuild';
import { expect, test } from 'vitest';
import { readBatches, readDataset, writeFileAtomic } from '../../src/node.ts';
import { scratchFolder } from '../support/cli.ts';
import { collect } from '../support/tables.ts';

const scratch = scratchFolder();

/** A folder that holds one file, `old`. */
function folderWithFile() {
  const folder = mkdtempSync(join(scratch, 'case-'));
  const path = join(folder, 'old');
  writeFileSync(path, 'before', { mode: 0o600 });
  return { folder, path, state: () => [readdirSync(folder), readFileSync(path, 'utf8')] };
}

/** Runs a script that has `writeFileAtomic` and `path`, after a line of shell. */
function runScript(path, script, shell = ':') {
  const file = join(scratch, 'script.cjs');
  const contents = `import { writeFileAtomic } from './src/files/write.ts'; const path = process.argv[2]; ${script}`;
  buildSync({ stdin: { contents, resolveDir: '.' }, bundle: true, outfile: file });
  return spawnSync('sh', ['-c', `${shell}; exec "$@"`, 'sh', process.execPath, file, path], { encoding: 'utf8' });
}

test('a file is replaced through a link, and keeps its permissions', async () => {
  const { folder, path, state } = folderWithFile();
  symlinkSync(path, join(folder, 'link'));
  await writeFileAtomic(join(folder, 'link'), ['af', new TextEncoder().encode('ter')]);
  expect(state()).toEqual([['link', 'old'], 'after']);
  expect([lstatSync(join(folder, 'link')).isSymbolicLink(), statSync(path).mode & 0o777]).toEqual([true, 0o600]);
});

test('contents that fail half way leave the old file', async () => {
  const { path, state } = folderWithFile();
  async function* failing() {
    yield 'half';
    throw new RangeError('stop');
  }
  await expect(writeFileAtomic(path, failing())).rejects.toThrow(RangeError);
  expect(state()).toEqual([['old'], 'before']);
});

test('a process that exits half way leaves the old file', () => {
  const { path, state } = folderWithFile();
  expect(runScript(path, "writeFileAtomic(path, (function* () { yield 'half'; process.exit(130); })());").status).toBe(
    130,
  );
  expect(state()).toEqual([['old'], 'before']);
});

test('running out of room leaves the old file', () => {
  const { path, state } = folderWithFile();
  const script = "writeFileAtomic(path, 'x'.repeat(99999)).catch((error) => console.log(error.message));";
  expect(runScript(path, script, 'ulimit -f 1').stdout).toMatch(/Cannot write .*old: the file would be larger/);
  expect(state()).toEqual([['old'], 'before']);
});

test.skipIf(!existsSync('/dev/full'))('a device is written directly', () =>
  expect(writeFileAtomic('/dev/full', 'x')).rejects.toThrow('Cannot write /dev/full: the disk is full.'),
);

test('a failure to read names the file and the cause', async () => {
  const { folder, path } = folderWithFile();
  writeFileSync(path, '1 1:x');
  await expect(readDataset(path)).rejects.toThrow(`${path}: Line 1`);
  await expect(readDataset(folder)).rejects.toThrow(/it is a folder/);
  await expect(collect(readBatches(join(folder, 'none')))).rejects.toMatchObject({ code: 'file' });
});
