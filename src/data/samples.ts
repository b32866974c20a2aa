import { MaxMarginError } from '../core/errors.ts';
import { checkAgainst, choiceOption, numberOption, seedOption, wholeOption } from '../core/options.ts';
import { Random } from '../core/random.ts';
import { finishSteps, type Steps } from '../core/steps.ts';
import { eachRow } from './each-row.ts';
import type { DenseMatrix } from './features.ts';

export const SAMPLE_SHAPES = ['linear', 'blobs', 'moons', 'circles', 'sine'] as const;
export type SampleShape = (typeof SAMPLE_SHAPES)[number];

export interface SampleOptions {
  /** 1,000 by default. */
  rows?: number;
  /** 2 by default, and 1 for `sine`. */
  features?: number;
  /** The standard deviation of the Gaussian noise. 0.1 by default, and 1 for `blobs`. */
  noise?: number;
  seed?: number;
}

export interface Samples {
  x: DenseMatrix & { values: Float64Array };
  /** Classes 0 and 1 (and 2, for `blobs`), or the target of `sine`. */
  y: number[];
}

/** Writes a point, free of noise, into a row of zeros and returns its target. */
type Draw = (point: Float64Array, row: number) => number;

const MAX_VALUES = 2 ** 28;

/** The normal is the same for every seed, so that two seeds give training and test rows of one problem. */
function linear(random: Random, features: number): Draw {
  const normal = Array.from({ length: features }, (_, k) => (k % 2 ? -1 : 1) / Math.sqrt(features));
  return (point, row) => {
    let along = 0;
    for (let k = 0; k < features; k++) {
      point[k] = random.normal();
      along += point[k] * normal[k];
    }
    // Move the point to its class's side of the plane, leaving a thin gap for the noise to cross.
    const shift = (row % 2 ? 1 : -1) * (Math.abs(along) + 0.1) - along;
    for (let k = 0; k < features; k++) point[k] += shift * normal[k];
    return row % 2;
  };
}

/** The centres are 5.2 apart, in any even number of features. */
function blobs(_: Random, features: number): Draw {
  const radius = 3 / Math.sqrt(Math.ceil(features / 2));
  return (point, row) => {
    const angle = (2 * Math.PI * (row % 3)) / 3;
    for (let k = 0; k < features; k++) point[k] = radius * (k % 2 ? Math.cos(angle) : Math.sin(angle));
    return row % 3;
  };
}

function moons(random: Random): Draw {
  return (point, row) => {
    const angle = Math.PI * random.uniform();
    point[0] = row % 2 ? 1 - Math.cos(angle) : Math.cos(angle);
    point[1] = row % 2 ? 0.5 - Math.sin(angle) : Math.sin(angle);
    return row % 2;
  };
}

function circles(random: Random): Draw {
  return (point, row) => {
    const angle = 2 * Math.PI * random.uniform();
    const radius = row % 2 ? 0.5 : 1;
    point[0] = radius * Math.cos(angle);
    point[1] = radius * Math.sin(angle);
    return row % 2;
  };
}

function sine(random: Random): Draw {
  return (point) => {
    point[0] = 2 * Math.PI * random.uniform();
    return Math.sin(point[0]);
  };
}

const SHAPES = { linear, blobs, moons, circles, sine };

function settle(shape: SampleShape, options: SampleOptions): Required<SampleOptions> {
  const checks = {
    rows: wholeOption(1),
    features: wholeOption(shape === 'moons' || shape === 'circles' ? 2 : 1),
    noise: numberOption('a finite number of 0 or more', (value) => value >= 0 && value < Infinity),
    seed: seedOption(),
  };
  checkAgainst({ shape: choiceOption(SAMPLE_SHAPES) }, { shape: shape ?? null }, 'generateSamples');
  checkAgainst(checks, options, 'generateSamples');
  const { rows = 1000, features = shape === 'sine' ? 1 : 2, noise = shape === 'blobs' ? 1 : 0.1, seed = 0 } = options;
  if (rows * (features + 3) > MAX_VALUES) {
    throw new MaxMarginError('too-large', `${rows} rows of ${features} features need over 2 GiB. Ask for fewer.`);
  }
  return { rows, features, noise, seed };
}

/**
 * Seeded sample data, with the classes in turn. `linear` and `blobs` use every feature; the other shapes lie in the
 * first two (`sine`, a regression, in the first), and further features hold noise alone.
 *
 * @example
 * const { x, y } = generateSamples('moons', { rows: 500, noise: 0.2, seed: 1 });
 */
export function generateSamples(shape: SampleShape, options: SampleOptions = {}): Samples {
  return finishSteps(drawSamples(shape, options));
}

export function* drawSamples(shape: SampleShape, options: SampleOptions): Steps<Samples> {
  const { rows, features, noise, seed } = settle(shape, options);
  const random = new Random(seed);
  const draw = SHAPES[shape](random, features);
  const values = new Float64Array(rows * features);
  const y = new Array<number>(rows);
  yield* eachRow(rows, features, (row) => {
    const point = values.subarray(row * features, (row + 1) * features);
    const target = draw(point, row);
    // A regression has its noise in the target, and none in the feature that it follows.
    for (let k = shape === 'sine' ? 1 : 0; k < features; k++) point[k] += noise * random.normal();
    y[row] = shape === 'sine' ? target + noise * random.normal() : target;
  });
  return { x: { values, rows, columns: features }, y };
}
