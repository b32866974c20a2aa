// Never run: types.test.ts has the compiler check it.
import { loadModel, trainClassifier, trainOneClass, trainRegressor } from '../../src/index.ts';

type Species = 'Adelie' | 'Gentoo';
declare const penguins: { species: Species; mass: number }[];
declare const x: number[][];
declare const y: number[];

const calibrated = await trainClassifier({ rows: penguins, target: 'species' }, { probability: true });
calibrated.predict(penguins) satisfies Species[];
calibrated.predictOne({ mass: 3 }) satisfies Species;
calibrated.probabilities(penguins) satisfies number[][];

const plain = await trainClassifier(
  { x, y },
  { kernel: { type: 'rbf', gamma: 0.5 }, cost: 10, classWeights: { 1: 2 } },
);
plain.predict(x) satisfies number[];
// @ts-expect-error It was not calibrated.
plain.probabilities(x);
await trainClassifier(
  { x, y },
  { warmStart: plain, kernel: { type: 'custom', compute: (a: Float64Array, b: Float64Array) => a[0] * b[0] } },
);

// @ts-expect-error They exclude each other.
await trainClassifier({ x, y }, { cost: 1, nu: 0.5 });
// @ts-expect-error They exclude each other.
await trainRegressor({ x, y }, { epsilon: 1, nu: 0.5 });
// @ts-expect-error They exclude each other.
await trainClassifier({ x, y }, { kernel: { type: 'rbf', gamma: 1, sigma: 1 } });
// @ts-expect-error It is misspelt.
await trainClassifier({ x, y }, { cots: 1, seed: 1 });
// @ts-expect-error The linear kernel has no gamma.
await trainClassifier({ x, y }, { kernel: { type: 'linear', gamma: 1 } });
// @ts-expect-error There is no such class.
await trainClassifier({ rows: penguins, target: 'species' }, { classWeights: { Emperor: 2 } });

(await trainRegressor({ x, y }, { probability: true, cost: 2, nu: 0.5 })).intervals(x, 0.8)[0].low satisfies number;
// @ts-expect-error It was not calibrated.
(await trainRegressor({ x, y })).intervals(x);
(await trainOneClass({ x })).predict(x) satisfies (1 | -1)[];
(await trainOneClass({ rows: penguins })).decide(penguins) satisfies number[];

const loaded = await loadModel(plain.toBytes());
loaded.predict(x);
if (loaded.task === 'classify' && loaded.calibrated) loaded.probabilities(x);
