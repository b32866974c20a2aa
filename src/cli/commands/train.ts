import { train } from '../../train/train.ts';
import { defineCommand, parse } from '../command.ts';
import { type FittingFlags, fittingFlags, runFitting } from '../fitting.ts';
import { DATA, dataFlags } from '../flags/data.ts';
import { trainingFlags } from '../flags/training.ts';
import type { Run } from '../process.ts';
import { solve } from '../solving.ts';

export const run: Run = async (args, signal) => {
  const command = defineCommand(
    'train',
    'Trains a model, saves it, and scores it on test data if there is any. The kernel is rbf unless you say.',
    [
      'maxmargin train penguins.csv --target species --test 0.2',
      'maxmargin train a9a.train -c 4 -g 0.05 --test a9a.test -o a9a.model',
      'maxmargin train messages.tsv --kernel spectrum --probability --class-weights balanced',
      'maxmargin train readings.csv --task one-class --nu 0.01',
    ],
  ).argument('<data>', DATA);
  const { operands, flags } = parse<FittingFlags>(command, args, fittingFlags, dataFlags, trainingFlags);
  await runFitting(operands[0], flags, signal, async (problem) => ({
    model: await solve('Training', problem, flags, (options) => train(problem.task, problem.dataset, options)),
  }));
};
