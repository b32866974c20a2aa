import { MaxMarginError } from './errors.ts';

/** A check of one option. `wanted` ends the sentence "cost must be …". */
export interface Check {
  wanted: string;
  accepts: (value: never) => boolean;
}

export function option(wanted: string, accepts: Check['accepts']): Check {
  return { wanted, accepts };
}

/** For an option whose value is checked where it is used. */
export function anyOption(): Check {
  return option('anything', () => true);
}

export function numberOption(wanted: string, accepts: (value: number) => boolean): Check {
  return option(wanted, (value: unknown) => typeof value === 'number' && accepts(value));
}

export function positiveOption(): Check {
  return numberOption('a finite number above 0', (value) => value > 0 && value < Infinity);
}

export function shareOption(): Check {
  return numberOption('above 0 and at most 1', (value) => value > 0 && value <= 1);
}

export function wholeOption(least: number, most = Number.MAX_SAFE_INTEGER): Check {
  const range = most === Number.MAX_SAFE_INTEGER ? `of at least ${least}` : `from ${least} to ${most}`;
  return numberOption(`a whole number ${range}`, (value) => Number.isInteger(value) && value >= least && value <= most);
}

export function choiceOption(choices: readonly unknown[]): Check {
  return option(`one of ${choices.join(', ')}`, (value) => choices.includes(value));
}

export function flagOption(): Check {
  return choiceOption([true, false]);
}

export function seedOption(): Check {
  return wholeOption(0, 2 ** 32 - 1);
}

export function functionOption(): Check {
  return option('a function', (value) => typeof value === 'function');
}

export function textOption(): Check {
  return option('a text', (value) => typeof value === 'string');
}

/** For the result of another function, which is known by one of its fields. */
export function resultOption(source: string, field: string): Check {
  return option(`the awaited result of ${source}`, (value: unknown) => isRecord(value) && field in value);
}

export function invalidOption(message: string): MaxMarginError {
  return new MaxMarginError('invalid-option', message);
}

export function isRecord(value: unknown): value is object {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

export function checkValue(name: string, value: unknown, { wanted, accepts }: Check): void {
  if (!accepts(value as never)) throw invalidOption(`${name} must be ${wanted}, not ${show(value)}.`);
}

/** The options, once it is sure that they can be taken apart. */
export function asOptions<Options>(options: Options, owner: string): Options & object {
  if (isRecord(options)) return options;
  throw invalidOption(`The options of ${owner} must be an object, not ${show(options)}.`);
}

/** Throws at the first option that is unknown or wrong. `owner` ends the sentence "… is not an option of …". */
export function checkAgainst(checks: Record<string, Check>, options: unknown, owner: string): void {
  for (const [name, value] of Object.entries(asOptions(options, owner))) {
    if (value === undefined) continue;
    if (!Object.hasOwn(checks, name)) throw unknownOption(name, Object.keys(checks), owner);
    checkValue(name, value, checks[name]);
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
  if (Array.isArray(value)) return 'a list';
  return isRecord(value) ? 'this object' : String(value);
}
