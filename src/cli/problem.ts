import { throwIfAborted } from '../core/steps.ts';
import { count } from '../core/wording.ts';
import { type Dataset, toDataset } from '../data/dataset.ts';
import { invalidData } from '../data/messages.ts';
import { isTable } from '../data/table.ts';
import { readDataset } from '../files/read.ts';
import type { ModelTask } from '../model/model-data.ts';
import type { AnyOptions } from '../train/options.ts';
import { checkOptions } from '../train/settings.ts';
import { chooseTask } from '../train/task.ts';
import { readBytes } from './files.ts';
import { type DataFlags, readOptionsOf } from './flags/data.ts';
import { optionsOf, type TrainingFlags } from './flags/options.ts';
import type { Rows } from './scoring.ts';
import { note, tell } from './terminal.ts';

export type ProblemFlags = DataFlags & TrainingFlags;

/** What a command is to learn, from what, and how. */
export interface Problem {
  task: ModelTask;
  dataset: Dataset;
  options: AnyOptions;
  /** False for one class without `--target`: the dataset's labels then mean nothing. */
  labelled: boolean;
  readSeconds: number;
  /** Those that have been shown already, for `--json` and a report. */
  warnings: string[];
}

/** Flags that only one task has. */
const TASK_OF_FLAG = {
  svdd: 'one-class',
  epsilon: 'regress',
  targetTransform: 'regress',
  classWeights: 'classify',
  multiclass: 'classify',
  positive: 'classify',
  threshold: 'classify',
} as const;

export async function readProblem(path: string, flags: ProblemFlags, signal: AbortSignal): Promise<Problem> {
  const options = { ...(await optionsOf(flags)), signal };
  const [, implied] = Object.entries(TASK_OF_FLAG).find(([flag]) => flag in flags) ?? [];
  const asked = flags.task ?? options.warmStart?.data.task ?? implied;
  // A wrong flag should not wait for a large file. Until the target is known, only -c with -n must be regression.
  checkOptions(asked ?? ('cost' in flags && 'nu' in flags ? 'regress' : 'classify'), options);

  const began = performance.now();
  const dataset = await readRows(path, { ...flags, task: asked }, options);
  const readSeconds = (performance.now() - began) / 1000;
  throwIfAborted(signal);
  tell(dataset);
  const labelled = asked !== 'one-class' || flags.target !== undefined;
  return {
    ...(asked ? { task: asked, warnings: [] } : announceTask(dataset)),
    dataset,
    options,
    labelled,
    readSeconds,
  };
}

/** Some of a problem's rows, to be scored: with their labels only if they have any. */
export function rowsOf({ labelled }: Problem, dataset: Dataset): Rows {
  return labelled ? dataset : { x: dataset.x, weights: dataset.weights };
}

async function readRows(path: string, flags: ProblemFlags, { kernel, columns }: AnyOptions): Promise<Dataset> {
  const target = flags.target ?? (flags.task === 'one-class' ? false : undefined);
  const reading = readOptionsOf(flags, kernel as { type: string });
  const dataset = await readDataset(path, {
    ...reading,
    target,
    columns,
    multiLabel: flags.task === 'multi-label',
    weights: flags.weightColumn,
  });
  if (target === false && isTable(dataset.x))
    note('Every column is a feature. If one holds labels, name it with --target.');
  return flags.weights === undefined ? dataset : withWeights(dataset, flags.weights);
}

async function withWeights(dataset: Dataset, path: string): Promise<Dataset> {
  const text = String(await readBytes(path)).trim();
  const weights = text.split(/\s+/).map(Number);
  if (weights.length === dataset.y.length) return toDataset({ ...dataset, weights });
  const rows = `${count(dataset.y.length, 'row')} with a target`;
  throw invalidData(`${path} has ${count(weights.length, 'weight')}, but the data has ${rows}. Give one on each line.`);
}

function announceTask(dataset: Dataset): Pick<Problem, 'task' | 'warnings'> {
  const { task, reason, warning } = chooseTask(dataset);
  const [doing, other] = task === 'classify' ? ['Classifying', 'regress'] : ['Regressing', 'classify'];
  note(`${doing}, since the target ${reason}.${typeof dataset.y[0] === 'number' ? ` Or use --task ${other}.` : ''}`);
  const warnings = warning ? [warning] : [];
  tell({ warnings });
  return { task, warnings };
}
