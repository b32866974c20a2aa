// Paths for any kernel: each step is written out as a row, and predicted.
import { type DenseMatrix, type Features, isSparse, isTexts, type SparseMatrix } from '../../data/features.ts';
import { pick } from '../../data/table.ts';
import type { PredictOptions } from '../../model/model.ts';
import type { AnyModel } from '../evaluate.ts';
import { type Path, type PathDecider, splitByPath } from './edits.ts';

const BLENDS_AT_ONCE = 500;

export function byWholeRows(model: AnyModel, x: Features, running: PredictOptions): PathDecider {
  const functions = model.data.functions.bias.length;
  return async (paths, accumulates) => {
    const blends = paths.flatMap((path) => blendsOf(path, accumulates));
    const all = new Float64Array(blends.length * functions);
    for (let at = 0; at < blends.length; at += BLENDS_AT_ONCE)
      all.set(await model.decideEncoded(blendRows(x, blends.slice(at, at + BLENDS_AT_ONCE)), running), at * functions);
    return splitByPath(all, paths, functions);
  };
}

function blendsOf({ own, donor, steps }: Path, accumulates: boolean): Blend[] {
  const stepOf = new Map(steps.flatMap((edits, at) => edits.map(({ feature }) => [feature, at + 1] as const)));
  return Array.from({ length: steps.length + 1 }, (_, step) => ({
    own,
    donor,
    isDonated: (feature) => (accumulates ? (stepOf.get(feature) ?? Infinity) <= step : stepOf.get(feature) === step),
  }));
}

/** A made-up row: some features are those of the donor row, and the rest those of its own. */
interface Blend {
  own: number;
  donor: number;
  isDonated(feature: number): boolean;
}

function blendRows(x: Features, blends: Blend[]): Features {
  if (isTexts(x)) return blends.map(({ own, donor, isDonated }) => x[isDonated(0) ? donor : own]);
  return isSparse(x) ? blendSparse(x, blends) : blendDense(x, blends);
}

function blendDense({ values: from, columns }: DenseMatrix, blends: Blend[]): DenseMatrix {
  const values = new Float64Array(blends.length * columns);
  for (const [row, { own, donor, isDonated }] of blends.entries()) {
    for (let k = 0; k < columns; k++) values[row * columns + k] = from[(isDonated(k) ? donor : own) * columns + k];
  }
  return { values, rows: blends.length, columns };
}

/** Merges the two rows' entries, which both rise by feature. */
function blendSparse(x: SparseMatrix, blends: Blend[]): SparseMatrix {
  const lengthOf = (row: number): number => x.offsets[row + 1] - x.offsets[row];
  const kept = new Int32Array(blends.reduce((most, { own, donor }) => most + lengthOf(own) + lengthOf(donor), 0));
  const offsets = new Int32Array(blends.length + 1);
  let count = 0;
  for (const [row, { own, donor, isDonated }] of blends.entries()) {
    const [ownEnd, donorEnd] = [x.offsets[own + 1], x.offsets[donor + 1]];
    for (let a = x.offsets[own], b = x.offsets[donor]; a < ownEnd || b < donorEnd; ) {
      const isDonors = a === ownEnd || (b < donorEnd && x.indices[b] < x.indices[a]);
      const at = isDonors ? b++ : a++;
      if (isDonated(x.indices[at]) === isDonors) kept[count++] = at;
    }
    offsets[row + 1] = count;
  }
  const entries = kept.subarray(0, count);
  return {
    values: pick(x.values, entries),
    indices: pick(x.indices, entries),
    offsets,
    rows: blends.length,
    columns: x.columns,
  };
}
