import { MaxMarginError } from '../core/errors.ts';
import { whole } from '../core/wording.ts';

export const LIMITS = {
  /** Rows of a table held in memory at once. */
  rows: 16_000_000,
  /** Columns of a table. */
  columns: 100_000,
  /** Categories in one column. */
  categories: 10_000,
  /** Columns of a matrix, and so the highest index in a LIBSVM file. */
  features: 2 ** 26,
  /** Numbers stored in one matrix or table. */
  values: 2 ** 28,
  /** Bytes in one line of a file. */
  'bytes in a line': 2 ** 26,
} as const;

export function checkLimit(kind: keyof typeof LIMITS, count: number, subject: string, cure: string): void {
  if (count <= LIMITS[kind]) return;
  const limit = whole(LIMITS[kind]);
  throw new MaxMarginError('too-large', `${subject} has more than ${limit} ${kind}, which is the limit. ${cure}`);
}
