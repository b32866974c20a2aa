import { generateSamples, loadModel, trainClassifier } from '../../dist/index.js';

const data = generateSamples('blobs', { rows: 6000, noise: 3 });
await trainClassifier(data, { threads: 2 });
// This second fit finds the threads started, and gives them whole class pairs.
const model = await loadModel((await trainClassifier(data, { threads: 2 })).toBytes());
const labels = await model.predictAsync(data.x);
console.log(JSON.stringify([model.training.objective, labels.filter((label, row) => label === data.y[row]).length]));
