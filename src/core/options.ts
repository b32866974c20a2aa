import * as v from 'valibot';
import { MaxMarginError } from './errors.ts';

/** A check of one option. `wanted` ends the sentence "cost must be …". */
export function option<Value>(wanted: string, accepts: (value: never) => boolean) {
  return v.optional(v.custom<Value>(accepts as (value: unknown) => boolean, wanted));
}

export function numberOption(wanted: string, accepts: (value: number) => boolean) {
  return option<number>(wanted, (value: unknown) => typeof value === 'number' && accepts(value));
}

export function positiveOption() {
  return numberOption('a finite number above 0', (value) => value > 0 && value < Infinity);
}

export function wholeOption(least: number, most = Number.MAX_SAFE_INTEGER) {
  const range = most === Number.MAX_SAFE_INTEGER ? `of at least ${least}` : `from ${least} to ${most}`;
  return numberOption(`a whole number ${range}`, (value) => Number.isInteger(value) && value >= least && value <= most);
}

export function choiceOption<const Choice>(choices: readonly Choice[]) {
  return option<Choice>(`one of ${choices.join(', ')}`, (value) => choices.includes(value));
}

export function flagOption() {
  return choiceOption([true, false]);
}

export function seedOption() {
  return wholeOption(0, 2 ** 32 - 1);
}

export function functionOption<Value>() {
  return option<Value>('a function', (value) => typeof value === 'function');
}

export function invalidOption(message: string): MaxMarginError {
  return new MaxMarginError('invalid-option', message);
}

/** Throws at the first option that is unknown or wrong. `owner` ends the sentence "… is not an option of …". */
export function checkAgainst(entries: v.ObjectEntries, options: unknown, owner: string): void {
  if (typeof options !== 'object' || options === null || Array.isArray(options)) {
    throw invalidOption(`The options of ${owner} must be an object, not ${show(options)}.`);
  }
  for (const [name, value] of Object.entries(options)) {
    if (value === undefined) continue;
    if (!Object.hasOwn(entries, name)) throw unknownOption(name, Object.keys(entries), owner);
    const { issues } = v.safeParse(entries[name], value);
    if (issues) throw invalidOption(`${name} must be ${issues[0].message}, not ${show(value)}.`);
  }
}

function unknownOption(name: string, known: string[], owner: string): MaxMarginError {
  const letters = (word: string) => word.toLowerCase().replace(/[^a-z]/g, '');
  const likely = known.filter((word) => letters(word).startsWith(letters(name).slice(0, 3)));
  const cure = likely.length > 0 ? `Did you mean ${likely.join(' or ')}?` : `It takes ${known.join(', ')}.`;
  return invalidOption(`"${name}" is not an option of ${owner}. ${cure}`);
}

function show(value: unknown): string {
  if (typeof value === 'string') return JSON.stringify(value.slice(0, 40));
  if (typeof value === 'function') return 'a function';
  return typeof value === 'object' && value !== null
    ? Array.isArray(value)
      ? 'a list'
      : 'this object'
    : String(value);
}
