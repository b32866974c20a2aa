// Checks for functions that have only a few options.
import { MaxMarginError } from './errors.ts';

export function demand(holds: boolean, message: string): asserts holds {
  if (!holds) throw new MaxMarginError('invalid-option', message);
}

export function demandWhole(name: string, value: number, least: number): void {
  demand(
    Number.isInteger(value) && value >= least,
    `${name} must be a whole number of ${least} or more, not ${value}.`,
  );
}

export function demandKnown(options: object, names: readonly string[]): void {
  const unknown = Object.keys(options).find((name) => !names.includes(name));
  demand(unknown === undefined, `There is no option "${unknown}". The options are ${names.join(', ')}.`);
}
