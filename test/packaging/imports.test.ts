import { spawnSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { scratchFolder } from '../support/cli.ts';

const folder = scratchFolder();

function check(file, source) {
  const root = mkdtempSync(join(folder, 'src-'));
  mkdirSync(dirname(join(root, file)), { recursive: true });
  writeFileSync(join(root, file), source);
  return spawnSync(process.execPath, ['scripts/check-imports.mjs', root], { encoding: 'utf8' });
}

test.each([
  ['core/a.ts', "import type {\n  B,\n} from '../data/b.ts';", 'data comes after core'],
  ['solvers/dual/a.ts', "await import('../../train/b.ts');", 'train comes after solvers'],
  ['solvers/dual/a.ts', "import { b } from '../../kernels/cpu/b.ts';", 'may use only kernels/kernel.ts'],
  ['predict.ts', "export * from './solvers/run.ts';", 'solvers comes after predict.ts'],
  ['formats/a.ts', "import { open } from 'node:fs';", 'which a page lacks'],
  ['new/a.ts', '', 'no place in the order'],
])('the import check refuses %s', (file, source, fault) => {
  expect(check(file, source)).toMatchObject({ status: 1, stdout: expect.stringContaining(fault) });
});

test('the import check allows imports of earlier parts', () => {
  expect(check('files/a.ts', "import 'node:fs';\nimport { b } from '../core/b.ts';").status).toBe(0);
});
