import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { runCli, scratchFolder } from '../support/cli.ts';

const cwd = scratchFolder();

test('training reports a stray word, and predictions are spelt as the labels were', async () => {
  writeFileSync(join(cwd, 'data.csv'), 'a,y\n1,+1.0\n2,+1.0\nabout 5,+1.0\n8,-1.0\n9,-1.0\n');
  const trained = await runCli(['train', 'data.csv', '-o', 'model'], { cwd });
  expect(trained.stderr).toMatch(/Line 4, column "a": "about 5" is not a number/);
  const { stdout } = await runCli(['predict', 'model', '-', '--keep', 'note'], { cwd, input: 'note,A\n=1+1,1\n007,9' });
  expect(stdout).toBe("prediction,note\n+1.0,'=1+1\n-1.0,007\n");
});
