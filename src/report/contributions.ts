// One row's explanation in words, for a page or a terminal.
import type { Contributions } from '../analysis/results.ts';
import { significant } from '../core/wording.ts';

const QUANTITIES = { target: 'prediction', decision: 'decision value' } as const;

export function signed(contribution: number): string {
  return `${contribution > 0 ? '+' : ''}${significant(contribution, 3)}`;
}

export function describeContributions({ row, prediction, labels, quantity, value, base }: Contributions): {
  title: string;
  sum: string;
} {
  const answer = labels
    ? `${labels.join(', ') || 'no label'}. The columns below explain ${prediction}`
    : quantity === 'target'
      ? significant(value, 6)
      : prediction;
  const subject = quantity === 'probability' ? `probability of ${prediction}` : QUANTITIES[quantity];
  return {
    title: `Row ${row} is predicted as ${answer}.`,
    sum: `The columns move the ${subject} from its mean, ${significant(base)}, to ${significant(value)}.`,
  };
}
