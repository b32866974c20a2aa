// Embeddings come as one long Float32Array. It is used as it is, and a linear model is usually enough.
import { evaluate, generateSamples, split, trainClassifier } from 'maxmargin';

// These stand in for the vectors of an embedding model.
const [rows, columns] = [3000, 384];
const samples = generateSamples('blobs', { rows, features: columns });
const x = { values: Float32Array.from(samples.x.values), rows, columns };
const y = samples.y.map((topic) => ['billing', 'delivery', 'returns'][topic]);

const { train, test } = split({ x, y });
const model = await trainClassifier(train, { kernel: 'linear', cost: 0.01, probability: true });
console.log('Accuracy:', evaluate(model, test).accuracy);

const query = x.values.subarray(0, columns);
console.log(model.classes, model.probabilities([query])[0]);
