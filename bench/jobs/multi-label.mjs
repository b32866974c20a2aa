// Times 50 tags on 10,000 generated texts, from texts to a model, beside scikit-learn's one-against-the-rest.
// usage: node bench/jobs/multi-label.mjs PYTHON [linear|rbf]
import { execFileSync } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { evaluate, trainMultiLabel } from '../../dist/index.js';

const [python, kernel = 'linear'] = process.argv.slice(2);
let state = 1;
const uniform = () => {
  state = (state * 48271) % 2147483647;
  return state / 2147483647;
};
/** A rank below `count`, by Zipf's law. */
const ranked = (count) => Math.floor((count + 1) ** uniform()) - 1;

/** A text has 40 words. A fifth of them come from its tags' own 200 words, which overlap with their neighbours'. */
function makeTexts(rows) {
  const y = Array.from({ length: rows }, () => [...new Set([0, 1, 2].map(() => ranked(50)))]);
  const wordFor = (tags) =>
    uniform() < 0.2 ? 500 + 100 * tags[Math.floor(uniform() * tags.length)] + ranked(200) : ranked(20_000);
  const x = y.map((tags) => Array.from({ length: 40 }, () => `w${wordFor(tags).toString(36)}`).join(' '));
  return { x, y };
}

const [train, test] = [makeTexts(10_000), makeTexts(3000)];
const began = performance.now();
const model = await trainMultiLabel(train, { kernel: kernel === 'rbf' ? { type: 'rbf', gamma: 1 } : kernel });
const seconds = (performance.now() - began) / 1000;
const script = fileURLToPath(new URL('multi_label.py', import.meta.url));
const peer = JSON.parse(execFileSync(python, [script, kernel], { input: JSON.stringify([train, test]) }));
console.table({ maxmargin: { seconds, f1: evaluate(model, test).f1 }, 'scikit-learn': peer });
