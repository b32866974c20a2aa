import { Option } from 'commander';
import { inPieces } from '../../core/chunks.ts';
import { denseRow } from '../../data/features.ts';
import {
  generateSamples,
  SAMPLE_SHAPES,
  type SampleOptions,
  type SampleShape,
  type Samples,
} from '../../data/samples.ts';
import { defineCommand, parse } from '../command.ts';
import { checkPaths, writeOutput } from '../files.ts';
import { seedFlag } from '../flags/training.ts';
import { number } from '../flags/values.ts';
import type { Run } from '../process.ts';

type Flags = SampleOptions & { output?: string; format: 'csv' | 'libsvm' };

export const run: Run = async (args, signal) => {
  const command = defineCommand(
    'generate',
    'Writes seeded sample data. sine is for regression; the others have classes.',
    [
      'maxmargin generate moons -o moons.csv',
      'maxmargin generate linear --rows 10000 --features 20 --format libsvm -o linear.svm',
      'maxmargin generate sine --noise 0.3 | maxmargin train - --test 0.2',
    ],
  )
    .argument('<shape>', SAMPLE_SHAPES.join(', '))
    .option('-o, --output <file>', 'where to write (default: standard output)')
    .option('--rows <count>', 'how many (default: 1000)', number)
    .option('--features <count>', 'how many (default: 2, or 1 for sine)', number)
    .option('--noise <number>', 'its standard deviation (default: 0.1, or 1 for blobs)', number)
    .addOption(new Option('--format <name>', 'of the file').choices(['csv', 'libsvm']).default('csv'))
    .addOption(seedFlag());
  const { operands, flags } = parse<Flags>(command, args);
  const { output, format, ...options } = flags;
  checkPaths([], [output]);
  await writeOutput(output, textOf(generateSamples(operands[0] as SampleShape, options), format), signal);
};

function* textOf({ x, y }: Samples, format: Flags['format']): Generator<string> {
  // Six decimals keep the file short, and are far finer than the noise.
  const rounded = (value: number) => Math.round(value * 1e6) / 1e6;
  const names = Array.from({ length: x.columns }, (_, k) => `x${k + 1}`);
  if (format === 'csv') yield `${names.join(',')},y\n`;
  yield* inPieces(x.rows, (row) => {
    const values = Array.from(denseRow(x, row), rounded);
    if (format === 'csv') return `${values.join(',')},${rounded(y[row])}\n`;
    return `${rounded(y[row])} ${values.map((value, k) => `${k + 1}:${value}`).join(' ')}\n`;
  });
}
