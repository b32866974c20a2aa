// Run by Firefox, and by Node for the answers.
import { generateSamples, loadModel, trainClassifier } from '../../dist/index.js';

export async function trainAndPredict() {
  // Large enough for threads, in training and in prediction.
  const data = generateSamples('blobs', { rows: 8000, noise: 3 });
  const { x } = generateSamples('blobs', { rows: 30_000, noise: 3, seed: 1 });
  const values = [];
  for (const options of [{ kernel: 'rbf' }, { kernel: 'linear' }]) {
    const model = await loadModel((await trainClassifier(data, options)).toBytes());
    const decisions = await model.decideAsync(x);
    values.push(model.training.objective / 1000, ...decisions.filter((_, row) => row % 1000 === 0).flat());
  }
  return values;
}
