// What callers pass where a model is wanted.
import { invalidOption } from '../core/options.ts';
import type { ModelData } from './model-data.ts';

export function isModel(value: unknown): boolean {
  return (value as { data?: Partial<ModelData> } | undefined)?.data?.functions !== undefined;
}

/** The commonest mistake is the promise of a model. */
export function dataOf<Data extends ModelData>(model: { readonly data: Data }): Data {
  if (isModel(model)) return model.data;
  throw invalidOption('This is not a model. Give what training or loadModel gives, after an await.');
}
