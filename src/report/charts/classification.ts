import { dot, line, type PlotOptions } from '@observablehq/plot';
import type { CalibrationBin, ClassificationMetrics, RocCurve } from '../../analysis/metrics/types.ts';
import { share } from '../../core/statistics.ts';
import { percent, whole } from '../../core/wording.ts';
import type { Label } from '../../model/model-data.ts';
import type { Card } from '../page.ts';
import { colourOf, FAINT, GUIDE, key, legend, MARGINS, SERIES } from './look.ts';
import { squareTable } from './matrix.ts';

const MOST_CLASSES = 30;
const MOST_CURVES = 100;
const DIAGONAL = line([0, 1], { x: (share) => share, y: (share) => share, ...GUIDE });

/** The positions of the classes that a page has room for: those with the most rows, in their own order. */
export function shownClasses({ perClass }: ClassificationMetrics): number[] {
  const largestFirst = [...perClass.keys()].sort((a, b) => perClass[b].support - perClass[a].support);
  return largestFirst.slice(0, MOST_CLASSES).sort((a, b) => a - b);
}

export function confusionCard(metrics: ClassificationMetrics): Card {
  const { classes, confusion, perClass } = metrics;
  const shown = shownClasses(metrics);
  const names = shown.map((k) => String(classes[k]));
  const cells = shown.flatMap((actual, row) =>
    shown.map((predicted, column) => {
      const rows = confusion[actual][predicted];
      const heat = share(rows, perClass[actual].support);
      const detail = `${names[row]} predicted as ${names[column]}: ${whole(rows)} (${percent(heat)})`;
      return { row, column, heat, detail, text: rows > 0 || shown.length < 6 ? whole(rows) : '' };
    }),
  );
  const wide = shown.length > 10;
  const cut = shown.length < classes.length ? ` The ${MOST_CLASSES} largest of ${whole(classes.length)} classes.` : '';
  return {
    title: 'Confusion matrix',
    hint: `Each cell is tinted by its share of the actual class.${cut}`,
    body: squareTable(names, cells, 'Actual', 'Predicted'),
    wide,
  };
}

/** With more classes than colours, the hardest ones are named and the others are faint. */
export function rocCard(curves: readonly RocCurve[]): Card {
  const ordered = curves.length > SERIES ? curves.toSorted((a, b) => a.area - b.area) : curves;
  const marks = ordered.slice(0, MOST_CURVES).map(({ points }, k) => {
    const look = k < SERIES ? { stroke: colourOf(k), strokeWidth: 2 } : { stroke: FAINT, strokeOpacity: 0.25 };
    return line(points, { x: 'falsePositiveRate', y: 'truePositiveRate', ...look });
  });
  const keys = ordered
    .slice(0, SERIES)
    .map(({ label, area }, k) => key(`${label}: area ${area.toFixed(3)}`, colourOf(k)));
  const cut = curves.length > MOST_CURVES ? ` The ${MOST_CURVES} hardest of ${whole(curves.length)} are drawn.` : '';
  const which = curves.length > SERIES ? ` The hardest classes are named.${cut}` : '';
  return {
    title: 'ROC curve',
    hint: `A class against the rest, as the threshold moves. The diagonal is chance.${which}`,
    chart: { ...shares('False positive rate', 'True positive rate'), marks: [DIAGONAL, marks.reverse()] },
    body: legend(keys),
  };
}

/** The dot is what the model's own rule gives on these rows. */
export function precisionRecallCard(
  { points }: RocCurve,
  { recall, precision }: ClassificationMetrics,
  name?: Label,
): Card {
  const chosen = `recall ${percent(recall)}, precision ${percent(precision)}`;
  return {
    title: 'Precision and recall',
    hint: `For ${name}, as the threshold moves. The dot is where the model stands: ${chosen}.`,
    chart: {
      ...shares('Recall', 'Precision'),
      marks: [
        line(points.slice(1), { x: 'truePositiveRate', y: 'precision', stroke: colourOf(0), strokeWidth: 2 }),
        dot([[recall, precision]], { r: 6, fill: colourOf(1), stroke: 'var(--card)', title: () => chosen }),
      ],
    },
  };
}

export function calibrationCard(bins: readonly CalibrationBin[], positive?: Label): Card {
  const place = { x: 'predicted', y: 'observed' };
  const title = ({ weight }: CalibrationBin) => `${whole(weight)} rows`;
  return {
    title: 'Calibration',
    hint: `The probability of ${positive ?? 'the predicted class'}. Honest ones lie on the diagonal. A larger dot stands for more rows.`,
    chart: {
      ...shares('Predicted probability', 'Observed share'),
      r: { range: [2, 12] },
      marks: [
        DIAGONAL,
        line(bins, { ...place, stroke: colourOf(0), strokeWidth: 2 }),
        dot(bins, { ...place, r: 'weight', fill: colourOf(0), stroke: 'var(--card)', title }),
      ],
    },
  };
}

function shares(x: string, y: string): PlotOptions {
  const axis = { domain: [0, 1], ticks: 5, tickFormat: '.0%', grid: true };
  return { ...MARGINS, height: 300, x: { ...axis, label: x }, y: { ...axis, label: y } };
}
