import { countsOf } from '../core/statistics.ts';
import { some, whole } from '../core/wording.ts';
import type { Dataset } from '../data/dataset.ts';
import { quote } from '../data/messages.ts';
import { isTable } from '../data/table.ts';
import type { ModelTask } from '../model/model-data.ts';
import { MAX_CLASSES } from './classes.ts';
import { taskByNeighbours } from './neighbour-targets.ts';

/** Up to this many whole numbers are classes, if they recur. */
const FEW = 12;
/** Where the rows cannot tell, up to this many are classes if none is rare: 26 letters are, and ages are not. */
const MANY = 100;
const RARE_SHARE_OF_MEAN = 0.1;
/** Numbers that come less often than this on average are no classes. */
const LEAST_ROWS_OF_A_CLASS = 3;

export interface TaskChoice {
  task: ModelTask;
  /** Ends the sentence "The target …". */
  reason: string;
  /** Where the choice is a guess. */
  warning?: string;
}

/** Text or a few whole numbers classify, and fractions regress. Between the two, a table's rows decide. */
export function chooseTask(dataset: Dataset): TaskChoice {
  const { x, y } = dataset;
  if (dataset.multiLabel) return { task: 'multi-label', reason: 'is a list' };
  if (typeof y[0] !== 'number') return { task: 'classify', reason: 'is text' };
  const fraction = Array.prototype.find.call(y, (label) => !Number.isInteger(label));
  if (fraction !== undefined) return { task: 'regress', reason: `has fractions, such as ${fraction}` };
  const counts = countsOf(y as Iterable<number>);
  const guess = guessByCounts(counts, y.length);
  const mayBeEither = counts.size > FEW && counts.size <= Math.min(MAX_CLASSES.ovo, y.length / LEAST_ROWS_OF_A_CLASS);
  if (!isTable(x) || !mayBeEither) return guess;
  const task = taskByNeighbours(dataset);
  const numbers = `has ${whole(counts.size)} whole numbers`;
  if (task)
    return { task, reason: `${numbers}, and similar rows have ${task === 'classify' ? 'equal' : 'close'} ones` };
  const doubt = `The target ${quote(dataset.target)} ${numbers}, and the rows do not tell whether those are amounts or classes.`;
  return { ...guess, warning: `${doubt} Say which with --task regress or --task classify.` };
}

function guessByCounts(counts: Map<number, number>, rows: number): TaskChoice {
  const { size } = counts;
  if (size > MANY) return { task: 'regress', reason: `has over ${MANY} different numbers` };
  const mean = rows / size;
  const areClasses =
    size <= 3 || (size <= FEW ? mean >= 2 : Math.min(...counts.values()) >= Math.max(3, RARE_SHARE_OF_MEAN * mean));
  return areClasses
    ? { task: 'classify', reason: `is one of ${some([...counts.keys()].sort((a, b) => a - b))}` }
    : { task: 'regress', reason: `has ${whole(size)} different numbers, some of them rare` };
}
