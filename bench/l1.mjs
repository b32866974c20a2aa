// Times the L1 penalty against LIBLINEAR, and recomputes its objective. Build first. The status is 1 if an answer is wrong.
// usage: node bench/l1.mjs PYTHON FILE COST [FILE COST …]    PYTHON has scikit-learn, and each FILE is in LIBSVM's format.
import { execFileSync } from 'node:child_process';
import { basename } from 'node:path';
import { fileURLToPath } from 'node:url';
import { trainClassifier } from 'maxmargin';
import { readDataset } from 'maxmargin/node';

const RUNS = 3;

/** ‖w‖₁ + C Σ squared hinge, summed over the classes. */
function objectiveOf({ classes, data: { functions, features } }, { x, y }, cost) {
  let total = functions.weights.reduce((sum, weight) => sum + Math.abs(weight), 0);
  for (const [f, positive] of classes.slice(-functions.bias.length).entries()) {
    for (let row = 0; row < x.rows; row++) {
      let decision = functions.bias[f];
      for (let at = x.offsets[row]; at < x.offsets[row + 1]; at++)
        decision += functions.weights[f * features + x.indices[at]] * x.values[at];
      total += cost * Math.max(0, 1 - (y[row] === positive ? decision : -decision)) ** 2;
    }
  }
  return total;
}

const [python, ...workloads] = process.argv.slice(2);
const script = fileURLToPath(new URL('./l1-peer.py', import.meta.url));
console.log("| Data | C | Weights kept | Fit | LIBLINEAR | Ratio | Objective over LIBLINEAR's best |");
console.log('| --- | --: | --: | --: | --: | --: | --: |');
for (let at = 0; at < workloads.length; at += 2) {
  const [path, cost] = [workloads[at], Number(workloads[at + 1])];
  const data = await readDataset(path, { format: 'libsvm' });
  const models = [];
  while (models.length < RUNS) models.push(await trainClassifier(data, { kernel: 'linear', penalty: 'l1', cost }));
  const seconds = Math.min(...models.map(({ training }) => training.seconds));
  const peer = JSON.parse(execFileSync(python, [script, path, `${cost}`, `${RUNS}`], { encoding: 'utf8' }));
  const excess = objectiveOf(models[0], data, cost) / peer.best - 1;
  if (!(excess <= 0.001 && models[0].training.converged)) process.exitCode = 1;
  const { weights } = models[0].data.functions;
  const times = [seconds, peer.seconds].map((time) => `${Math.round(1000 * time)} ms`);
  const kept = `${weights.filter(Boolean).length} of ${weights.length}`;
  const ratio = `${(peer.seconds / seconds).toFixed(1)}×`;
  console.log(`| ${[basename(path, '.train'), cost, kept, ...times, ratio, excess.toExponential(0)].join(' | ')} |`);
}
