import { type Features, isSparse, isTexts } from '../data/features.ts';
import { isList } from '../data/inputs.ts';
import { asSparse } from '../data/join-rows.ts';
import { invalidData } from '../data/messages.ts';
import { readsTexts } from '../kernels/kernel.ts';
import type { ModelData } from './model-data.ts';
import { isImported } from './training.ts';

/** The features, if they are like the model's. Sparse rows may have any width, since an absent feature is 0. */
export function checkShape(x: Features, { features, functions, training }: ModelData): Features {
  const { kernel, support } = functions;
  const wantsTexts = readsTexts(kernel) || (support !== undefined && isTexts(support.vectors));
  const mismatch = (given: string) => {
    const wanted = wantsTexts ? 'texts' : `rows of ${features} numbers`;
    return invalidData(`The model was trained on ${wanted}, but was given ${given}.`);
  };
  if (isTexts(x)) {
    if (wantsTexts || x.length === 0) return x;
    throw mismatch(typeof x[0] === 'string' ? 'texts' : 'rows that encode has not read');
  }
  if (!isList(x?.values)) throw mismatch('rows that encode has not read');
  if (x.rows === 0 || (!wantsTexts && (isSparse(x) || x.columns === features))) return x;
  // LIBSVM's files do not tell the rows' width, and their support vectors may all be 0 in the last columns.
  if (isImported(training) && x.columns > features) return asSparse(x);
  throw mismatch(`rows of ${x.columns} numbers`);
}
