import { describeColumns } from '../../preprocess/summary.ts';
import { defineCommand, parse } from '../command.ts';
import { kernelFileFlag } from '../flags/training.ts';
import { MODEL, openModel } from '../model-file.ts';
import type { Run } from '../process.ts';
import { print, printJson, tell } from '../terminal.ts';
import { columnsView, modelSummary, modelView, weightsView } from '../views/model.ts';

export const run: Run = async (args) => {
  const command = defineCommand('inspect', 'Says what a model is, how its training went, and which columns it reads.', [
    'maxmargin inspect titanic.model',
    'maxmargin inspect titanic.model --json',
  ])
    .argument('<model>', MODEL)
    .option('--json', "print JSON, with the bias, the weights and the support vectors' rows and coefficients")
    .addOption(kernelFileFlag());
  const { operands, flags } = parse<{ json?: boolean; kernelFile?: string }>(command, args);
  const model = await openModel(operands[0], flags);
  const { data } = model;
  if (flags.json) {
    const { bias, weights, supportRows, coefficients } = model;
    return printJson({ ...modelSummary(model), bias, weights, supportRows, coefficients });
  }
  tell({ warnings: data.training.warnings });
  print(modelView(model), columnsView(describeColumns(data.encoder)), weightsView(data));
};
