// The scaling of LIBSVM's svm-scale, and its range files.

import type { SparseMatrix } from '../data/features.ts';
import { invalidData } from '../data/messages.ts';

export type Range = readonly [low: number, high: number];

export interface Ranges {
  /** Where the features go. */
  onto: Range;
  /** What each feature that varies spanned in training, by rising index. */
  features: Map<number, Range>;
  target?: { onto: Range; from: Range };
}

/** A line from one range onto another. The ends map exactly, and values beyond them are not clipped. */
export function rescale(value: number, [least, most]: Range, [low, high]: Range): number {
  if (value === least || least === most) return low;
  // Halved, so that the span of two huge values is finite.
  return value === most ? high : low + (high - low) * ((value / 2 - least / 2) / (most / 2 - least / 2));
}

/** The range of each column that varies. An absent entry is a 0. */
export function featureRanges({ values, indices, rows }: SparseMatrix): Map<number, Range> {
  const seen = new Map<number, { least: number; most: number; count: number }>();
  for (let at = 0; at < values.length; at++) {
    const value = values[at];
    const column = seen.get(indices[at]);
    if (!column) {
      seen.set(indices[at], { least: value, most: value, count: 1 });
      continue;
    }
    column.least = Math.min(column.least, value);
    column.most = Math.max(column.most, value);
    column.count++;
  }
  const ranges = [...seen].map(([index, { least, most, count }]): [number, Range] => [
    index,
    count < rows ? [Math.min(least, 0), Math.max(most, 0)] : [least, most],
  ]);
  return new Map(ranges.filter(([, [least, most]]) => least < most).sort(([a], [b]) => a - b));
}

export function writeRanges({ onto, features, target }: Ranges): string {
  const ofTarget = target ? [['y'], target.onto, target.from] : [];
  const lines = [...ofTarget, ['x'], onto, ...[...features].map(([index, range]) => [index, ...range])];
  return lines.map((line) => `${line.join(' ')}\n`).join('');
}

/** `name` is the file's, for errors. */
export function readRanges(text: string, name: string): Ranges {
  const lines = text.trimEnd().split('\n');
  let at = 0;
  const refuse = (wanted: string): never => {
    const cure = 'Give a file that svm-scale -s saved.';
    throw invalidData(`${name}, line ${at}: expected ${wanted}. ${cure}`);
  };
  const numbers = (...names: string[]): number[] => {
    const found = (lines[at++] ?? '').trim().split(/\s+/).map(Number);
    const sound = found.length === names.length && found.every(Number.isFinite);
    return sound && found[found.length - 2] <= found[found.length - 1] ? found : refuse(`"${names.join(' ')}"`);
  };
  const range = (low: string, high: string): Range => numbers(low, high) as [number, number];

  let target: Ranges['target'];
  if (lines[0].trim() === 'y') {
    at++;
    target = { onto: range('lower', 'upper'), from: range('min', 'max') };
  }
  if (lines[at++]?.trim() !== 'x') refuse('"x"');
  const onto = range('lower', 'upper');
  const features = new Map<number, Range>();
  for (let last = -1; at < lines.length; ) {
    const [index, least, most] = numbers('index', 'min', 'max');
    if (!Number.isInteger(index) || index <= last) refuse(`a whole index above ${last}`);
    if (least < most) features.set(index, [least, most]);
    last = index;
  }
  return { onto, features, target };
}
