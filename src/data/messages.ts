import { MaxMarginError } from '../core/errors.ts';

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
  return names.slice(0, 12).map(quote).join(', ') + (names.length > 12 ? ` and ${names.length - 12} more` : '');
}

export function plural(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? '' : 's'}`;
}
