// A one-class model learns what is normal from normal rows alone.
import { generateSamples, trainOneClass } from 'maxmargin';

// A machine's readings, which gather around three ways of running.
const { x } = generateSamples('blobs', { rows: 2000, noise: 0.5 });

// nu is the share of the normal rows that may be flagged.
const model = await trainOneClass({ x }, { nu: 0.02, kernel: { type: 'rbf', gamma: 0.5 } });

// The second is the mean of all the readings, and yet like none of them.
for (const reading of [
  [0, 3],
  [0, 0],
  [9, 9],
]) {
  console.log(`${reading.join(', ')}: ${model.predictOne(reading) === 1 ? 'normal' : 'anomaly'}`);
}
