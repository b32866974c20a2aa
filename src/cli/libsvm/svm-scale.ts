import { inPieces } from '../../core/chunks.ts';
import { invalidOption } from '../../core/options.ts';
import { extent } from '../../core/statistics.ts';
import { some, whole } from '../../core/wording.ts';
import type { SparseMatrix } from '../../data/features.ts';
import { readDataset } from '../../files/read.ts';
import { writeFileAtomic } from '../../files/write.ts';
import { featureRanges, type Range, type Ranges, readRanges, rescale, writeRanges } from '../../formats/ranges.ts';
import { checkPaths, readBytes, writeOutput } from '../files.ts';
import { say } from '../terminal.ts';
import { libsvmProgram, type Words } from './flags.ts';

const USAGE = `Usage: svm-scale [flags] DATA_FILE

  -l LOWER        where each feature's least value goes (-1)
  -u UPPER        where its greatest goes (1)
  -y LOWER UPPER  scales the targets too
  -s FILE         saves the ranges
  -r FILE         uses saved ranges, in place of -l, -u and -y

Example: svm-scale -s ranges train > train.scaled && svm-scale -r ranges test > test.scaled`;

interface ScaleFlags {
  lower: number;
  upper: number;
  target?: Range;
  save?: string;
  restore?: string;
}

export const run = libsvmProgram(USAGE, async (words, signal) => {
  const flags = readFlags(words);
  const [path] = words.files('DATA_FILE');
  checkPaths([path, flags.restore], [flags.save]);
  const restored = flags.restore && readRanges(String(await readBytes(flags.restore)), flags.restore);
  const data = await readDataset(path, { format: 'libsvm', firstIndex: 0 });
  const [x, y] = [data.x as SparseMatrix, data.y as Float64Array];
  const ranges = restored || fitRanges(x, y, flags);
  if (flags.save) await writeFileAtomic(flags.save, writeRanges(ranges));
  const dropped = restored ? [...featureRanges(x).keys()].filter((index) => !ranges.features.has(index)) : [];
  if (dropped.length > 0) say('warning', `${flags.restore} has no range for the index ${some(dropped)}: left out.`);

  const scaler = new RowScaler(ranges);
  await writeOutput(
    undefined,
    inPieces(x.rows, (row) => scaler.line(x, row, y[row])),
    signal,
  );
  if (scaler.written <= x.values.length) return;
  const growth = `from ${whole(x.values.length)} to ${whole(scaler.written)}`;
  say('warning', `The non-zeros grew ${growth}. If the values are sparse and not negative, use -l 0.`);
});

function readFlags(words: Words): ScaleFlags {
  const flags: ScaleFlags = { lower: -1, upper: 1 };
  for (const flag of words.flags()) {
    if (flag === '-l') flags.lower = words.number();
    else if (flag === '-u') flags.upper = words.number();
    else if (flag === '-y') flags.target = [words.number(), words.number()];
    else if (flag === '-s') flags.save = words.text();
    else flags.restore = flag === '-r' ? words.text() : words.unknown();
  }
  if (flags.save && flags.restore) throw invalidOption('-s and -r exclude each other. Give one of them.');
  if (flags.lower >= flags.upper) throw invalidOption(`-l (${flags.lower}) must be below -u (${flags.upper}).`);
  if (flags.target && flags.target[0] >= flags.target[1]) throw invalidOption('-y needs its lower limit first.');
  return flags;
}

function fitRanges(x: SparseMatrix, y: Float64Array, { lower, upper, target }: ScaleFlags): Ranges {
  return { onto: [lower, upper], features: featureRanges(x), target: target && { onto: target, from: extent(y) } };
}

class RowScaler {
  /** Non-zeros so far. */
  written = 0;
  private readonly ranges: Ranges;
  /** The features whose 0 does not stay 0, by rising index. Only these and a row's own need a visit. */
  private readonly absent: [index: number, text: string][];

  constructor(ranges: Ranges) {
    this.ranges = ranges;
    const all = [...ranges.features.keys()].map((index): [number, string] => [index, this.entry(index, 0)]);
    this.absent = all.filter(([, text]) => text);
  }

  line({ values, indices, offsets }: SparseMatrix, row: number, y: number): string {
    const { absent } = this;
    const { target } = this.ranges;
    const entries: string[] = [];
    let next = 0;
    for (let at = offsets[row]; at < offsets[row + 1]; at++) {
      for (; next < absent.length && absent[next][0] <= indices[at]; next++) {
        if (absent[next][0] < indices[at]) entries.push(absent[next][1]);
      }
      const entry = this.entry(indices[at], values[at]);
      if (entry) entries.push(entry);
    }
    for (; next < absent.length; next++) entries.push(absent[next][1]);
    this.written += entries.length;
    return `${target ? rescale(y, target.from, target.onto) : y} ${entries.join('')}\n`;
  }

  /** Empty for a zero, and for a feature that has no range. */
  private entry(index: number, value: number): string {
    const range = this.ranges.features.get(index);
    const scaled = range ? rescale(value, range, this.ranges.onto) : 0;
    return scaled === 0 ? '' : `${index}:${scaled} `;
  }
}
