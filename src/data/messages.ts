import { MaxMarginError } from '../core/errors.ts';
import { some } from '../core/wording.ts';

export function invalidData(message: string, cause?: unknown): MaxMarginError {
  return new MaxMarginError('invalid-data', message, { cause });
}

/** A user's value as a message shows it: short, and with control characters escaped. */
export function quote(value: unknown): string {
  if (typeof value !== 'string') return typeof value === 'object' && value ? 'an object' : String(value);
  return JSON.stringify(value.length > 40 ? `${value.slice(0, 40)}…` : value);
}

/** The first few names, quoted. */
export function quoteAll(names: readonly string[]): string {
  return some(names.map(quote), 12);
}
