// Learns a LIBSVM file in ten batches, in the file's order, beside one fit on all its rows.
// usage: node bench/jobs/update.mjs TRAIN TEST COST GAMMA
import { evaluate, trainClassifier, update } from '../../dist/index.js';
import { readDataset } from '../../dist/node.js';

const [trainPath, testPath, cost, gamma] = process.argv.slice(2);
const [all, test] = [await readDataset(trainPath), await readDataset(testPath)];
const options = { cost: Number(cost), kernel: { type: 'rbf', gamma: Number(gamma) } };

function batch(number) {
  const [from, to] = [number, number + 1].map((tenths) => Math.round((all.y.length * tenths) / 10));
  const { values, indices, offsets, columns } = all.x;
  const [first, last] = [offsets[from], offsets[to]];
  const x = {
    values: values.slice(first, last),
    indices: indices.slice(first, last),
    offsets: offsets.slice(from, to + 1).map((offset) => offset - first),
    rows: to - from,
    columns,
  };
  return { x, y: all.y.slice(from, to) };
}

const results = {};
async function timed(name, fit) {
  const began = performance.now();
  const model = await fit();
  results[name] = { seconds: (performance.now() - began) / 1000, accuracy: evaluate(model, test).accuracy };
  return model;
}

let model = await timed('batch 1', () => trainClassifier(batch(0), options));
for (let number = 1; number < 10; number++)
  model = await timed(`batch ${number + 1}`, () => update(model, batch(number)));
await timed('all rows', () => trainClassifier(all, options));
console.table(results);
