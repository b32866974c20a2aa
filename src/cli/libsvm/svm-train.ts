import { basename } from 'node:path';
import type { DenseMatrix, SparseMatrix } from '../../data/features.ts';
import type { IndexedMatrix } from '../../data/inputs.ts';
import { invalidData } from '../../data/messages.ts';
import { readDataset } from '../../files/read.ts';
import { isLibsvmLabel, libsvmText } from '../../formats/export/libsvm.ts';
import type { Portable } from '../../formats/export/portable.ts';
import { reorderClasses } from '../../model/libsvm/order.ts';
import type { ModelData } from '../../model/model-data.ts';
import type { AnyOptions } from '../../train/options.ts';
import { train } from '../../train/train.ts';
import { checkPaths, writeOutput } from '../files.ts';
import { withProgress } from '../progress.ts';
import { print, say, tell } from '../terminal.ts';
import { libsvmProgram } from './flags.ts';
import { kernelAmong, serialsOf } from './precomputed.ts';
import { Scores } from './scores.ts';
import { optionsOf, readTrainFlags, TRAIN_USAGE, type TrainFlags, taskOf } from './train-flags.ts';
import { trainingLog } from './train-log.ts';

interface Problem {
  data: { x: SparseMatrix | DenseMatrix; y: Float64Array };
  options: AnyOptions;
  /** With a precomputed kernel, the number that each row has among the kernel's columns. */
  serials?: Float64Array;
}

export const run = libsvmProgram(TRAIN_USAGE, async (words, signal) => {
  const flags = readTrainFlags(words);
  const [path, output = `${basename(path)}.model`] = words.files('TRAINING_FILE', '[MODEL_FILE]');
  checkPaths([path], flags.folds ? [] : [output]);
  const problem = await readProblem(path, flags, signal);
  if (flags.folds) return print(await crossValidation(problem, flags, flags.folds));

  const trained = await withProgress({ label: 'Training' }, (onProgress) =>
    train(taskOf(flags), problem.data, { ...problem.options, onProgress }),
  );
  tell({ warnings: trained.training.warnings });
  const model = asLibsvmStores(trained.data, problem);
  await writeOutput(output, libsvmText(model as Portable), signal);
  if (!flags.quiet) print(trainingLog(model, problem.data.y, flags.weights));
});

async function readProblem(path: string, flags: TrainFlags, signal: AbortSignal): Promise<Problem> {
  const precomputed = flags.kernel === 'precomputed';
  const read = await readDataset(path, { format: 'libsvm', firstIndex: precomputed ? 0 : undefined });
  const [x, y] = [read.x as IndexedMatrix, read.y as Float64Array];
  // Scripts expect support vectors, which the linear solvers do not give.
  const options: AnyOptions = {
    ...optionsOf(flags, x.columns - 1 + (x.firstIndex ?? 0)),
    solver: 'smo',
    groupDuplicates: false,
    signal,
  };
  if (taskOf(flags) === 'classify') {
    checkLabels(y, path);
    Object.assign(options, { multiclass: 'ovo', classWeights: flags.weights.size > 0 ? flags.weights : undefined });
  }
  if (!precomputed) return { data: { x, y }, options };
  const serials = serialsOf(x, path);
  return { data: { x: kernelAmong(x, serials), y }, options, serials };
}

function checkLabels(y: Float64Array, path: string): void {
  const row = y.findIndex((label) => !isLibsvmLabel(label));
  if (row < 0) return;
  const cure = 'Number the classes with whole numbers, or regress with -s 3.';
  throw invalidData(`${path}: row ${row + 1} has the label ${y[row]}, which a LIBSVM model cannot hold. ${cure}`);
}

/** Labels go in the order of their first rows, but 1 before −1; precomputed support vectors go by their serials. */
function asLibsvmStores(data: ModelData, { data: { y }, serials }: Problem): ModelData {
  let stored = data;
  const { functions } = data;
  if (serials && functions.support) {
    const rows = functions.support.rows.map((row) => serials[row] - 1);
    stored = { ...data, functions: { ...functions, support: { ...functions.support, rows } } };
  }
  if (stored.task !== 'classify') return stored;
  const { classes } = stored;
  const labels = [...new Set(y)].filter((label) => classes.includes(label));
  return reorderClasses(stored, labels.join() === '-1,1' ? [1, -1] : labels);
}

async function crossValidation({ data, options }: Problem, flags: TrainFlags, asked: number): Promise<string> {
  const { crossValidate } = await import('../../analysis/cross-validate.ts');
  const folds = Math.min(asked, data.y.length);
  if (folds < asked) say('warning', `There are fewer rows than ${asked} folds, so each row is left out alone.`);
  const { predictions, probabilities, metrics, warnings } = await withProgress(
    { label: 'Cross-validating' },
    (onProgress) => crossValidate(taskOf(flags), data, { ...options, folds, onProgress }),
  );
  tell({ warnings });
  // LIBSVM predicts the most probable class, whatever the class weights.
  const classes = metrics.task === 'classify' ? metrics.classes : [];
  const likeliest = probabilities?.map((row = []) => classes[row.indexOf(Math.max(...row))]);
  const scores = new Scores().add((likeliest ?? predictions) as number[], data.y);
  const lines = taskOf(flags) === 'regress' ? scores.regression : [scores.accuracy];
  return lines.map((line) => `Cross Validation ${line}`).join('\n');
}
