import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, test } from 'vitest';
import { runCli, scratchFolder } from '../support/cli.ts';

const cwd = scratchFolder();
const FILES = {
  'good.svm': '1 1:1 2:0\n1 1:0.9 2:0.2\n-1 1:0 2:1\n-1 1:0.1 2:0.8\n',
  'ragged.csv': 'a,b,y\n1,2,x\n3,4,z\n5,6,7,8,x\n1,1,z\n',
  'curve.svm': '0.5 1:1\n0.7 1:2\n',
  'empty.csv': '',
  'narrow.csv': '1\n2\n',
  'far.svm': '1 1:1\n-1 2000000000:1\n',
  'weights.txt': '1\n1\n',
  'escape.csv': 'a,y\n1,\u001b[2Jonly\n2,\u001b[2Jonly\n',
};

beforeAll(async () => {
  for (const [name, text] of Object.entries(FILES)) writeFileSync(join(cwd, name), text);
  await runCli(['train', 'good.svm'], { cwd });
  const bytes = readFileSync(join(cwd, 'good.model'));
  writeFileSync(join(cwd, 'cut.bin'), bytes.subarray(0, -9));
  writeFileSync(join(cwd, 'altered.bin'), bytes.with(-2, bytes.at(-2) ^ 1));
});

test.concurrent.for([
  ['train ragged.csv', 1, /ragged.csv: Line 4/],
  ['train empty.csv', 1, /empty.csv.*(empty|no rows)/],
  ['train far.svm', 1, /Line 2.*2,?000,?000,?000/],
  ['train missing.csv', 1, /missing.csv: there is no such file/],
  ['train escape.csv', 1, /one class.*\\u001b\[2J/],
  ['train good.svm --weights weights.txt', 1, /weights.txt has 2 weights.*4 rows/],
  ['train good.svm -o nowhere/a.model', 1, /Cannot write nowhere\/a.model/],
  ['train good.svm -o ./good.svm', 2, /would destroy/],
  ['train good.svm -c -1', 2, /--cost must be .* above 0, not -1/],
  ['train good.svm -c one', 2, /--cost.*must be a number/],
  ['train good.svm --time-limit 0', 2, /--time-limit must be/],
  ['train good.svm -c 1 -n 0.5', 2, /--cost and --nu exclude each other/],
  ['train good.svm -d 2', 2, /--degree does not apply to the rbf kernel\.\n/],
  ['compare curve.svm', 2, /compare takes classes only/],
  ['compare good.svm --solver smo --batch-size 2', 2, /--batch-size needs the solver gradient-descent/],
  ['train good.svm --gama 1', 2, /Did you mean --gamma/],
  ['train good.svm --test 20', 2, /test must be/],
  ['tune good.svm --time-order --test 0.5', 2, /Give a test file/],
  ['trian', 2, /Did you mean train/],
  ['predict good.model narrow.csv -o out.csv', 1, /\b2\b.*\b1\b|\b1\b.*\b2\b/],
  ['predict good.model good.svm --probabilities', 1, /--probability/],
  ['predict cut.bin good.svm', 1, /cut.bin: .*(cut|short)/],
  ['inspect altered.bin', 1, /altered.bin: .*checksum/],
  ['generate moons --rows 1e10', 1, /Ask for fewer/],
] as const)('%s', async ([line, status, message], { expect }) => {
  const before = readdirSync(cwd);
  const outcome = await runCli(line.split(' '), { cwd });
  expect(outcome).toMatchObject({ status, stdout: '', stderr: expect.stringMatching(message) });
  expect(outcome.stderr).not.toMatch(/^\s+at /m);
  expect(outcome.stderr).not.toContain('\u001b');
  expect(readdirSync(cwd).filter((name) => !before.includes(name) && !name.endsWith('.tmp'))).toEqual([]);
});
