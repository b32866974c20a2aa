// The two ways in which people label rows for a one-class model.
import { truthOfCell } from '../../data/cells.ts';
import type { Label } from '../../model/model-data.ts';

export interface AnomalyLabels {
  /** What the model should predict for a label: 1 inside and −1 outside. Undefined for a label of another way. */
  sideOf: (label: Label) => number | undefined;
  /** The side that the label 1 stands for. */
  positive: 1 | -1;
  note?: string;
}

/** By preference, since rows that all have the label 1 fit both. */
export const ANOMALY_LABELS: AnomalyLabels[] = [
  {
    positive: 1,
    sideOf: (label) => (typeof label !== 'boolean' && Math.abs(Number(label)) === 1 ? Number(label) : undefined),
  },
  {
    positive: -1,
    sideOf: (label) => [1, -1][Number(truthOfCell(label))],
    note: 'Took the rows labelled 1, true or yes as the anomalies, for which the model predicts -1.',
  },
];

export const UNKNOWN_LABELS =
  'The labels were not used. To score a one-class model, label the anomalies 1 or true and the other rows 0 or false.';

/** What the model should predict for each row, if all the labels are of this way. */
export function sidesBy({ sideOf }: AnomalyLabels, y: ArrayLike<Label> | undefined): number[] | undefined {
  const sides = Array.from(y ?? [], sideOf);
  return sides.length > 0 && sides.every((side) => side !== undefined) ? sides : undefined;
}

export function labelsAnomalies(y: ArrayLike<Label> | undefined): boolean {
  return ANOMALY_LABELS.some((labels) => sidesBy(labels, y));
}
