import { Option } from 'commander';
import { EXPORT_FORMATS, type ExportFormat, exportModel } from '../../formats/export/index.ts';
import { defineCommand, parse } from '../command.ts';
import { checkPaths, writeOutput } from '../files.ts';
import { MODEL, openModel } from '../model-file.ts';
import type { Run } from '../process.ts';
import { tell } from '../terminal.ts';

export const run: Run = async (args, signal) => {
  const description = 'Writes a model for other programs. One that would predict differently there is refused.';
  const command = defineCommand('export', description, [
    'maxmargin export iris.model --to onnx -o iris.onnx',
    'maxmargin export heart.model --to libsvm -o heart.libsvm',
  ])
    .argument('<model>', MODEL)
    .addOption(new Option('--to <format>', 'the format').choices(EXPORT_FORMATS).makeOptionMandatory())
    .requiredOption('-o, --output <file>', 'where to write it');
  const { operands, flags } = parse<{ to: ExportFormat; output: string }>(command, args);
  checkPaths(operands, [flags.output]);
  const { bytes, notes } = await exportModel(await openModel(operands[0]), flags.to);
  await writeOutput(flags.output, [bytes], signal);
  tell({ notes });
};
