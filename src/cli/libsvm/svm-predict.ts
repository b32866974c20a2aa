import { MaxMarginError } from '../../core/errors.ts';
import { readBatches } from '../../files/read.ts';
import { readLibsvmModel } from '../../model/libsvm/read.ts';
import { isLibsvmModel } from '../../model/libsvm/text.ts';
import { type Model, modelFromData } from '../../model/load.ts';
import type { ModelData } from '../../model/model-data.ts';
import { slicesOf } from '../../model/slices.ts';
import { classProbabilities } from '../../model/voting.ts';
import { checkPaths, readBytes, writeOutput } from '../files.ts';
import { print } from '../terminal.ts';
import { libsvmProgram } from './flags.ts';
import { general } from './printf.ts';
import { describeLaplace, Scores } from './scores.ts';

const USAGE = `Usage: svm-predict [flags] TEST_FILE MODEL_FILE OUTPUT_FILE

  -b 0|1  whether to write probabilities (0)
  -q      quiet

Example: svm-predict heart_scale heart.model heart.out`;

export const run = libsvmProgram(USAGE, async (words, signal) => {
  let [probability, quiet] = [false, false];
  for (const flag of words.flags()) {
    if (flag === '-b') probability = words.whole(0, 1) === 1;
    else quiet = flag === '-q' || words.unknown();
  }
  const [test, modelPath, output] = words.files('TEST_FILE', 'MODEL_FILE', 'OUTPUT_FILE');
  checkPaths([test, modelPath], [output]);
  const stored = await openModel(modelPath);
  if (probability && !stored.calibrated) {
    throw new MaxMarginError('unsupported', `${modelPath} has no probabilities. Train it with -b 1, or leave -b out.`);
  }
  const model = probability ? stored : modelFromData(uncalibrated(stored.data));
  const scores = new Scores();
  await writeOutput(output, predictions(model, test, scores, signal), signal);
  if (quiet) return;
  const { data } = model;
  const lines = [
    stored.calibrated && !probability && 'Model supports probability estimates, but disabled in prediction.',
    data.task === 'regress' && data.residuals && describeLaplace(data.residuals.meanError),
    ...(data.task === 'regress'
      ? scores.regression.map((line) => `${line} (regression)`)
      : [`${scores.accuracy} ${scores.tally} (classification)`]),
  ];
  print(lines.filter(Boolean).join('\n'));
});

async function openModel(path: string): Promise<Model> {
  const bytes = await readBytes(path);
  if (isLibsvmModel(bytes)) return modelFromData(readLibsvmModel(bytes, true));
  const cure = 'Give one that svm-train wrote, or use "maxmargin predict".';
  throw new MaxMarginError('invalid-model', `${path} is not a LIBSVM model. ${cure}`);
}

/** Without -b 1, classes are chosen by the votes. */
function uncalibrated(data: ModelData): ModelData {
  if (data.task === 'classify') return { ...data, sigmoids: undefined };
  if (data.task === 'regress') return { ...data, residuals: undefined };
  return data.task === 'one-class' ? { ...data, marks: undefined } : data;
}

async function* predictions(model: Model, path: string, scores: Scores, signal: AbortSignal): AsyncGenerator<string> {
  const { data } = model;
  if (data.task === 'classify' && data.sigmoids) yield `labels ${data.classes.join(' ')}\n`;
  if (data.task === 'one-class' && data.marks) yield 'label normal outlier\n';
  const precomputed = data.functions.kernel.type === 'precomputed';
  for await (const batch of readBatches(path, { format: 'libsvm', labelled: true, precomputed, firstIndex: 0 })) {
    for (const { x, start, end } of slicesOf(model.encode(batch.x), data)) {
      const values = await model.decideEncoded(x, { signal });
      // For LIBSVM, a point on the boundary is outside.
      const labels =
        data.task === 'one-class' ? values.map((value) => (value > 0 ? 1 : -1)) : model.fromDecisions(values);
      scores.add(labels as number[], (batch.y as Float64Array).subarray(start, end));
      yield linesOf(labels as number[], probabilitiesOf(data, values));
    }
  }
}

/** The same number of them for each row, row after row. */
function probabilitiesOf(data: ModelData, values: Float64Array): ArrayLike<number> {
  if (data.task === 'classify') return data.sigmoids ? classProbabilities(data, values) : [];
  const marks = data.task === 'one-class' ? data.marks : undefined;
  if (!marks) return [];
  return Array.from(values).flatMap((value) => {
    const tenths = marks.filter((mark) => mark <= value).length;
    const normal = Math.min(Math.max(tenths / 10, 0.001), 0.999);
    return [normal, 1 - normal];
  });
}

function linesOf(labels: number[], probabilities: ArrayLike<number>): string {
  const width = probabilities.length / labels.length;
  let text = '';
  for (let row = 0, at = 0; row < labels.length; row++) {
    text += general(labels[row], 17);
    for (let k = 0; k < width; k++) text += ` ${general(probabilities[at++])}`;
    text += '\n';
  }
  return text;
}
