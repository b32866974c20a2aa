import type { Command } from 'commander';
import type { FoldOptions } from '../../analysis/validation/folds.ts';
import { given, number } from './values.ts';

export function foldFlags(command: Command): void {
  command
    .optionsGroup('Folds:')
    .option('--folds <count>', 'how many, each with its share of every class (default: 5)', number)
    .option('--groups <column>', 'keep the rows that agree in this column in one fold')
    .option('--time-order', 'predict each fold from the rows before it');
}

export function foldOptionsOf(flags: FoldOptions): FoldOptions {
  return given(flags, ['folds', 'groups', 'timeOrder']);
}
