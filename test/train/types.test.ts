import { spawnSync } from 'node:child_process';
import { expect, it } from 'vitest';

it('the compiler infers labels, and refuses options that cannot work', () => {
  const flags =
    '--ignoreConfig --noEmit --strict --skipLibCheck --allowImportingTsExtensions --module nodenext --target es2024 --types node';
  const { stdout, status } = spawnSync(
    process.execPath,
    ['node_modules/typescript/bin/tsc', ...flags.split(' '), 'test/train/types.ts'],
    { encoding: 'utf8' },
  );
  expect({ stdout, status }).toEqual({ stdout: '', status: 0 });
});
