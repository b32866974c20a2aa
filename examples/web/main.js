// Training runs in a worker, so the page stays alive. Start it with: npx vite examples/web
import { evaluate, generateSamples, split, trainClassifier } from 'maxmargin';

const [progress, button, output] = ['progress', 'button', 'output'].map((tag) => document.querySelector(tag));
const controller = new AbortController();
button.onclick = () => controller.abort();

const { train, test } = split(generateSamples('moons', { rows: 10_000, noise: 0.2 }));
try {
  const model = await trainClassifier(train, {
    signal: controller.signal,
    onProgress: ({ fraction }) => progress.setAttribute('value', fraction),
  });
  output.value = `Accuracy: ${evaluate(model, test).accuracy}`;
} catch (error) {
  output.value = error.message;
}
