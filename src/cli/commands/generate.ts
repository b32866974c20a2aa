import { Option } from 'commander';
import { inPieces } from '../../core/chunks.ts';
import { runSteps } from '../../core/steps.ts';
import { drawSamples, SAMPLE_SHAPES, type SampleOptions, type SampleShape, type Samples } from '../../data/samples.ts';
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
  const samples = await runSteps(drawSamples(operands[0] as SampleShape, options), { signal });
  await writeOutput(output, textOf(samples, format), signal);
};

const THREE_DIGITS = Array.from({ length: 1000 }, (_, digits) => String(digits).padStart(3, '0'));

/** Six decimals keep the file short, and are far finer than the noise. This is several times faster than `toFixed`. */
function sixDecimals(value: number): string {
  if (!(Math.abs(value) < 2000)) return value.toFixed(6);
  const millionths = Math.round(Math.abs(value) * 1e6);
  const thousandths = Math.floor(millionths / 1000);
  const whole = `${value < 0 ? '-' : ''}${Math.floor(thousandths / 1000)}.`;
  return whole + THREE_DIGITS[thousandths % 1000] + THREE_DIGITS[millionths % 1000];
}

function* textOf({ x, y }: Samples, format: Flags['format']): Generator<string> {
  const names = Array.from({ length: x.columns }, (_, k) => `x${k + 1}`);
  const leads = names.map((_, k) => (format === 'libsvm' ? ` ${k + 1}:` : k > 0 ? ',' : ''));
  if (format === 'csv') yield `${names.join(',')},y\n`;
  yield* inPieces(x.rows, (row) => {
    let cells = '';
    for (let k = 0; k < x.columns; k++) cells += leads[k] + sixDecimals(x.values[row * x.columns + k]);
    const target = Number.isInteger(y[row]) ? y[row] : sixDecimals(y[row]);
    return format === 'csv' ? `${cells},${target}\n` : `${target}${cells}\n`;
  });
}
