// Times `explain` as the columns grow tenfold, at a fixed sample. Build first.
// usage: node bench/explain.mjs
import { explain, generateSamples, trainClassifier } from 'maxmargin';

const ROWS = 1000;

async function bestOfThree(action) {
  const times = [];
  while (times.length < 3) {
    const start = performance.now();
    await action();
    times.push(performance.now() - start);
  }
  return Math.min(...times);
}

console.log('| Columns | Support vectors | Importance | Growth | One row | Growth |');
console.log('| --: | --: | --: | --: | --: | --: |');
let last;
for (const features of [20, 200, 2000]) {
  const data = generateSamples('linear', { rows: ROWS, features });
  // At so low a cost nearly every row is a support vector, so the models differ in their width alone.
  const model = await trainClassifier(data, { cost: 0.001 });
  const times = [
    await bestOfThree(() => explain(model, data, { sample: 200 })),
    await bestOfThree(() => explain(model, data, { sample: 100, row: 0 })),
  ];
  const cells = times.flatMap((time, at) => [`${Math.round(time)} ms`, last ? `${(time / last[at]).toFixed(1)}×` : '']);
  console.log(`| ${[features, model.supportRows.length, ...cells].join(' | ')} |`);
  last = times;
}
