import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { run } from '../../src/cli/commands/train.ts';
import { scratchFolder } from '../support/cli.ts';

const folder = scratchFolder();

// A test can mount no disk, and root may write to any file. The folder passes, so only a look at the file itself can fail.
vi.mock('node:fs', async (original) => ({
  ...(await original()),
  accessSync(path: string) {
    if (path.endsWith('.model')) throw Object.assign(new Error('EROFS'), { code: 'EROFS', syscall: 'access' });
  },
}));

test('an existing output on a read-only disk is refused before the data is read', async () => {
  const [data, model] = [join(folder, 'empty.svm'), join(folder, 'old.model')];
  writeFileSync(data, '');
  writeFileSync(model, 'old');
  const train = (output: string) => run([data, '-o', output], new AbortController().signal);
  await expect(train(model)).rejects.toThrow(`Cannot write ${model}: the disk is read-only.`);
  expect(readFileSync(model, 'utf8')).toBe('old');
  await expect(train(join(folder, 'new.model'))).rejects.toThrow(/is empty/);
});
