// Checks of the fields of a model or a job. The smallest schema library would take `maxmargin/predict` past its 45 kB.
import { isRecord } from './options.ts';

/** Gives the value without the fields that it does not know, or throws a `Mismatch`. */
export type Schema = (value: unknown, path: string) => unknown;
export type Fields = Record<string, Schema>;

/** Its message is the path of the first fault. */
class Mismatch extends Error {}

/** `refuse` makes the error for a path such as "functions.bias", which is empty for the whole value. */
export function parse<Value>(schema: Schema, value: unknown, refuse: (path: string) => Error): Value {
  try {
    return schema(value, '') as Value;
  } catch (fault) {
    throw fault instanceof Mismatch ? refuse(fault.message.slice(1)) : fault;
  }
}

/** What passes `schema`, if there is one, and then the test. */
export function where<Value>(holds: (value: Value) => boolean, schema: Schema = (value) => value): Schema {
  return (value, path) => {
    const parsed = schema(value, path);
    if (holds(parsed as Value)) return parsed;
    throw new Mismatch(path);
  };
}

export const record = where(isRecord);

export function object(fields: Fields): Schema {
  const entries = Object.entries(fields);
  return (value, path) => {
    const given = record(value, path) as Record<string, unknown>;
    const parsed = entries.map(([name, field]) => [name, field(given[name], `${path}.${name}`)]);
    return Object.fromEntries(parsed.filter(([, field]) => field !== undefined));
  };
}

/** An object with the fields that the value of its `key` calls for. */
export function variant(key: string, variants: Record<string, Fields>): Schema {
  const tag = { [key]: oneOf(...Object.keys(variants)) };
  const tagged = object(tag);
  const schemas = new Map(Object.entries(variants).map(([name, fields]) => [name, object({ ...tag, ...fields })]));
  return (value, path) => {
    const { [key]: name } = tagged(value, path) as Record<string, string>;
    return (schemas.get(name) as Schema)(value, path);
  };
}

export function array(item: Schema, least = 0, most = Infinity): Schema {
  const list = where((value) => Array.isArray(value) && value.length >= least && value.length <= most);
  return (value, path) => (list(value, path) as unknown[]).map((own, at) => item(own, `${path}.${at}`));
}

export function optional(schema: Schema): Schema {
  return (value, path) => (value === undefined ? value : schema(value, path));
}

export function oneOf(...choices: unknown[]): Schema {
  return where((value) => choices.includes(value));
}

export function allFinite(array: ArrayLike<number>): boolean {
  for (let at = 0; at < array.length; at++) if (!Number.isFinite(array[at])) return false;
  return true;
}

export function numberWhere(holds: (value: number) => boolean): Schema {
  return where((value) => typeof value === 'number' && holds(value));
}

export function whole(least: number, most: number): Schema {
  return numberWhere((value) => Number.isInteger(value) && value >= least && value <= most);
}

export const text = where((value) => typeof value === 'string');
export const texts = array(text);
export const boolean = oneOf(true, false);
export const finite = numberWhere(Number.isFinite);
export const positive = numberWhere((value) => value > 0 && value < Infinity);
export const share = numberWhere((value) => value > 0 && value <= 1);
export const doubles = where((array) => array instanceof Float64Array && allFinite(array));
