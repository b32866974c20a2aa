import { type Command, Option } from 'commander';
import { COLUMN_TYPES, type ColumnType } from '../../data/table.ts';
import { FORMATS, type ReadOptions } from '../../formats/options.ts';
import type { ModelTask } from '../../model/model-data.ts';
import { given, pairs } from './values.ts';

const SAME_NAMES = ['format', 'header', 'separator', 'decimal', 'dateOrder', 'encoding', 'sheet'] as const;

export type ReadingFlags = Pick<ReadOptions, (typeof SAME_NAMES)[number]> & { target?: string };

export interface DataFlags extends ReadingFlags {
  task?: ModelTask;
  weights?: string;
  weightColumn?: string;
}

export const DATA = 'LIBSVM, CSV, TSV, xlsx, ARFF, JSON or Parquet, gzipped or not; - is standard input';

export function taskFlag(command: Command): void {
  const task = new Option('--task <task>', 'what to learn (default: by the target)');
  command.addOption(task.choices(['classify', 'multi-label', 'regress', 'one-class']));
}

/** For a command that learns from the data. */
export function dataFlags(command: Command): void {
  const types = pairs('Name=ignore,Zip=category', (type) => type as ColumnType);
  command
    .optionsGroup('Data:')
    .option(
      '--target <column>',
      'the column to predict: a name, a number, first or last (the default); a,b,c for multi-label',
    )
    .option('--columns <name=type,…>', `in place of the inferred types: ${COLUMN_TYPES.join(', ')}`, types)
    .option('--scale <method>', 'none, standard, range, blend, or auto (the default), which scales tables alone')
    .option('--ngrams <terms>', 'what texts are split into: words (the default), pairs or characters')
    .addOption(new Option('--weights <file>', 'row weights, one on each line').conflicts('weightColumn'))
    .option('--weight-column <column>', 'row weights, from this column');
  formatFlags(command);
}

/** For a command that gives the data to a trained model. */
export function modelDataFlags(command: Command): void {
  command.option('--target <column>', 'the column of true values (default: as in training)');
  formatFlags(command);
}

function formatFlags(command: Command): void {
  command
    .optionsGroup('File format (found from the content, unless you say):')
    .option('--format <name>', FORMATS.join(', '))
    .option('--header', 'the first row names the columns')
    .option('--no-header', 'the first row is data')
    .option('--separator <character>', 'between cells; tab for a tab')
    .option('--decimal <mark>', '. or , which tells how to read 1,234')
    .option('--date-order <order>', 'day-first or month-first, which tells how to read 01/02/2024')
    .option('--encoding <name>', 'such as windows-1252 (default: utf-8)')
    .option('--sheet <name>', "a workbook's sheet");
}

export function readOptionsOf(flags: ReadingFlags, kernel?: { type: string }): ReadOptions {
  return { ...given(flags, SAME_NAMES), precomputed: kernel?.type === 'precomputed' };
}
