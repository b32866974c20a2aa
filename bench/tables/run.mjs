// Compares `maxmargin tune`, with no option but the target, with CatBoost's defaults. Each table gets a fresh process.
// usage: node bench/tables/run.mjs LIST FOLDER CATBOOST.json [train]
import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';

const [list, folder, peerFile, command = 'tune'] = process.argv.slice(2);
const program = fileURLToPath(new URL('../../dist/bin/maxmargin.js', import.meta.url));
const peer = JSON.parse(readFileSync(peerFile, 'utf8'));
/** Added to a share of wrong labels, so that one row more or less on an easy table does not swing the ratio. */
const FLOOR = 0.01;

function measure(line) {
  const [, name, target] = line.split('\t');
  const files = [`${folder}/${name}.train.csv`, '--test', `${folder}/${name}.test.csv`];
  const args = [program, command, ...files, '--target', target, '--no-save', '--json'];
  const { test, seconds, kernel } = JSON.parse(
    execFileSync(process.execPath, args, { stdio: ['ignore', 'pipe', 'ignore'] }),
  );
  const { error, seconds: peerSeconds } = peer[name];
  const ratio = test.task === 'regress' ? test.rmse / error : (1 - test.accuracy + FLOOR) / (error + FLOOR);
  return { name, kernel: kernel.type, ratio, seconds: seconds.fit, peerSeconds };
}

const rows = readFileSync(list, 'utf8').trim().split('\n').slice(1).map(measure);
const total = (term) => rows.reduce((sum, row) => sum + term(row), 0);
rows.push({
  name: 'all',
  kernel: '',
  ratio: Math.exp(total(({ ratio }) => Math.log(ratio)) / rows.length),
  seconds: total(({ seconds }) => seconds),
  peerSeconds: total(({ peerSeconds }) => peerSeconds),
});
console.log('| Table | Kernel | Error ratio | Seconds | CatBoost |\n| --- | --- | --: | --: | --: |');
for (const { name, kernel, ratio, seconds, peerSeconds } of rows) {
  console.log(`| ${name} | ${kernel} | ${ratio.toFixed(2)} | ${seconds.toFixed(1)} | ${peerSeconds.toFixed(1)} |`);
}
