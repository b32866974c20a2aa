// Made-up rows, as changes to a real one.
import { type Features, isSparse, isTexts, type Matrix } from '../../data/features.ts';

export interface Edit {
  feature: number;
  from: number;
  to: number;
}

/** The row `own`, and the rows that it becomes as each step gives it some of the donor row's features. */
export interface Path {
  own: number;
  donor: number;
  steps: Edit[][];
}

/**
 * For each path, the decision values of its own row and then of each step, end to end. With `accumulates` a step builds
 * on the one before, and without it on the own row.
 */
export type PathDecider = (paths: Path[], accumulates: boolean) => Promise<Float64Array[]>;

/** One row's entries, by rising feature. */
export interface Entries {
  values: ArrayLike<number>;
  /** Absent in a dense row. */
  indices?: ArrayLike<number>;
}

export function entriesOf(x: Matrix, row: number): Entries {
  if (!isSparse(x)) return { values: x.values.subarray(row * x.columns, (row + 1) * x.columns) };
  const [start, end] = [x.offsets[row], x.offsets[row + 1]];
  return { values: x.values.subarray(start, end), indices: x.indices.subarray(start, end) };
}

/** What turns one row into another, by rising feature. */
export function editsBetween(own: Entries, donor: Entries): Edit[] {
  const featureAt = ({ values, indices }: Entries, at: number): number =>
    at === values.length ? Infinity : indices ? indices[at] : at;
  const edits: Edit[] = [];
  for (let a = 0, b = 0; a < own.values.length || b < donor.values.length; ) {
    const feature = Math.min(featureAt(own, a), featureAt(donor, b));
    const from = featureAt(own, a) === feature ? own.values[a++] : 0;
    const to = featureAt(donor, b) === feature ? donor.values[b++] : 0;
    if (from !== to) edits.push({ feature, from, to });
  }
  return edits;
}

/** The edits of each column in which two rows differ, by rising column. A string kernel's text is one feature. */
export function editsByColumn(
  x: Features,
  own: number,
  donor: number,
  columnOf: (feature: number) => number,
): { column: number; edits: Edit[] }[] {
  if (isTexts(x)) return [{ column: 0, edits: [{ feature: 0, from: own, to: donor }] }];
  const groups: { column: number; edits: Edit[] }[] = [];
  for (const edit of editsBetween(entriesOf(x, own), entriesOf(x, donor))) {
    const column = columnOf(edit.feature);
    if (groups.at(-1)?.column === column) groups[groups.length - 1].edits.push(edit);
    else groups.push({ column, edits: [edit] });
  }
  return groups;
}

export function splitByPath(decisions: Float64Array, paths: Path[], functions: number): Float64Array[] {
  let end = 0;
  return paths.map(({ steps }) => {
    const start = end;
    end += (steps.length + 1) * functions;
    return decisions.subarray(start, end);
  });
}
