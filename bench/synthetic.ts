// Seeded data of kinds that the public sets lack, to show whether the speed holds on data that it was not tuned on.
import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { Random } from '../src/core/random.ts';
import { dataPath } from './workloads.ts';

type Row = [target: number, features: number[]];
/** Fixes a problem, and gives a way to draw its rows. */
type Kind = (random: Random) => () => Row;

const times = <T>(count: number, make: (at: number) => T): T[] => Array.from({ length: count }, (_, at) => make(at));
const dot = (a: number[], b: number[]): number => a.reduce((sum, value, k) => sum + value * b[k], 0);

/** Ten classes of 24 × 24 bytes: each is four strokes, drawn with a shaky hand. */
const images: Kind = (random) => {
  const strokes = times(16, () => times(4, () => 4 + 16 * random.uniform()));
  const shapes = times(10, () => times(4, () => strokes[random.below(strokes.length)]));
  return () => {
    const label = random.below(10);
    const pixels = times(24 * 24, () => 0);
    for (const stroke of shapes[label]) {
      const [x0, y0, x1, y1] = stroke.map((end) => Math.min(22, Math.max(0, end + 2 * random.normal())));
      for (let t = 0; t <= 1; t += 1 / 24) {
        const corner = 24 * Math.round(y0 + t * (y1 - y0)) + Math.round(x0 + t * (x1 - x0));
        for (const at of [corner, corner + 1, corner + 24])
          pixels[at] = Math.min(255, pixels[at] + 40 + random.below(80));
      }
    }
    return [label, pixels];
  };
};

/** Overlapping clusters in 12 hidden dimensions, mixed into dense features. `share` of the rows have the label 1. */
function clusters(features: number, share: number): Kind {
  return (random) => {
    const centres = times(24, () => times(12, () => 0.9 * random.normal()));
    const mixing = times(features, () => times(12, () => random.normal() / 5));
    return () => {
      const label = Number(random.uniform() < share);
      const hidden = centres[2 * random.below(12) + label].map((centre) => centre + random.normal());
      return [label, mixing.map((weights) => dot(weights, hidden) + 0.3 * random.normal())];
    };
  };
}

/** Thirty overlapping classes of two clusters each, in 40 dense features. */
const classes: Kind = (random) => {
  const centres = times(60, () => times(40, () => 0.55 * random.normal()));
  return () => {
    const cluster = random.below(60);
    return [cluster % 30, centres[cluster].map((centre) => centre + random.normal())];
  };
};

/** A chessboard of 10 × 10 squares with blurred edges. */
const chessboard: Kind = (random) => () => {
  const point = times(2, () => random.uniform());
  const [column, row] = point.map((value) => Math.floor(10 * (value + 0.005 * random.normal())));
  return [(column + row) & 1, point];
};

/** Friedman's first function: five features matter, and five are noise. */
const friedman: Kind = (random) => () => {
  const x = times(10, () => random.uniform());
  const target = 10 * Math.sin(Math.PI * x[0] * x[1]) + 20 * (x[2] - 0.5) ** 2 + 10 * x[3] + 5 * x[4];
  return [(target + random.normal() - 14) / 5, x];
};

const SETS: Record<string, [rows: number, kind: Kind]> = {
  'synthetic-images': [20_000, images],
  'synthetic-dense-50': [30_000, clusters(50, 0.5)],
  'synthetic-dense-500': [12_000, clusters(500, 0.5)],
  'synthetic-dense-150': [4000, clusters(150, 0.5)],
  'synthetic-dense-1500': [5000, clusters(1500, 0.5)],
  'synthetic-classes': [9000, classes],
  'synthetic-chessboard': [60_000, chessboard],
  'synthetic-unequal': [60_000, clusters(30, 0.02)],
  'synthetic-friedman': [20_000, friedman],
  'synthetic-few': [3000, clusters(20, 0.4)],
};

function line([target, features]: Row): string {
  const rounded = (value: number) => Number(value.toPrecision(6));
  const entries = features.flatMap((value, k) => (value === 0 ? [] : [`${k + 1}:${rounded(value)}`]));
  return `${rounded(target)} ${entries.join(' ')}\n`;
}

/** Writes a set's training and test files, where the peers look for data. */
export function writeSynthetic(name: string): void {
  if (!Object.hasOwn(SETS, name)) throw new Error(`${dataPath(name, 'test')} is missing. Run the peers' setup.`);
  const [rows, kind] = SETS[name];
  const draw = kind(new Random(rows));
  mkdirSync(dirname(dataPath(name, 'train')), { recursive: true });
  writeFileSync(dataPath(name, 'train'), times(rows, () => line(draw())).join(''));
  writeFileSync(dataPath(name, 'test'), times(rows / 4, () => line(draw())).join(''));
}
