import { some, whole } from '../core/wording.ts';
import type { Label, ModelTask } from '../model/model-data.ts';

/** Up to this many whole numbers are classes. */
const FEW = 12;
/** More are classes too, up to this many, if none is rare: the 26 letters are, and ages with their thin tails are not. */
const MANY = 100;
const RARE_SHARE_OF_MEAN = 0.1;

export interface TaskChoice {
  task: ModelTask;
  /** Ends the sentence "The target …". */
  reason: string;
}

/** Text or a few whole numbers classify; other numbers regress. */
export function chooseTask(labels: ArrayLike<Label>): TaskChoice {
  if (typeof labels[0] !== 'number') return { task: 'classify', reason: 'is text' };
  const counts = new Map<number, number>();
  for (let row = 0; row < labels.length; row++) {
    const label = labels[row] as number;
    if (!Number.isInteger(label)) return { task: 'regress', reason: `has fractions, such as ${label}` };
    counts.set(label, (counts.get(label) ?? 0) + 1);
    if (counts.size > MANY) return { task: 'regress', reason: `has over ${MANY} different numbers` };
  }
  if (!looksLikeClasses([...counts.values()], labels.length)) {
    return { task: 'regress', reason: `has ${whole(counts.size)} different numbers, some of them rare` };
  }
  const values = [...counts.keys()].sort((a, b) => a - b);
  return { task: 'classify', reason: `is one of ${some(values)}` };
}

function looksLikeClasses(counts: number[], rows: number): boolean {
  if (counts.length <= 3) return true;
  const mean = rows / counts.length;
  if (counts.length <= FEW) return mean >= 2;
  return Math.min(...counts) >= Math.max(3, RARE_SHARE_OF_MEAN * mean);
}
