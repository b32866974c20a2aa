import { selectionOf } from '../../analysis/selected-features.ts';
import { count, significant } from '../../core/wording.ts';
import { rowCount } from '../../data/features.ts';
import type { Model } from '../../model/load.ts';
import type { ModelData } from '../../model/model-data.ts';
import { describeColumns, featureNames, firstIndexOf } from '../../preprocess/summary.ts';
import type { ColumnSummary } from '../../preprocess/types.ts';
import { modelFacts } from '../../report/describe.ts';
import { facts, heading, table } from '../layout.ts';

const MOST_WEIGHTS = 20;
const MOST_COLUMNS = 40;
const CALIBRATION = {
  classify: 'probabilities',
  'multi-label': 'probabilities',
  regress: 'prediction intervals',
  'one-class': 'scores',
};

/** What `--json` says of a model. */
export function modelSummary({ data, calibrated }: Model) {
  const { task, formulation, features, target, functions, training } = data;
  const { rows, solver, device, objective, gap, iterations, converged, warnings, notes } = training;
  return {
    ...{ task, target, ...(task === 'classify' && { classes: data.classes, positive: data.positive }) },
    ...(task === 'multi-label' && { labels: data.labels }),
    threshold: 'threshold' in data ? data.threshold : undefined,
    ...{ formulation, kernel: functions.kernel, solver, calibrated },
    ...{ rows, features, supportVectors: functions.support ? rowCount(functions.support.vectors) : 0 },
    ...{ device, objective, gap, iterations, converged, warnings, notes },
    selectedFeatures: selectionOf(data),
    columns: describeColumns(data.encoder),
  };
}

export function modelView({ data, calibrated }: Model): string {
  const calibration = calibrated ? CALIBRATION[data.task] : undefined;
  return heading('Model', facts({ ...modelFacts(data), 'Calibrated for': calibration }));
}

/** How each column of a table is read. */
export function columnsView(columns: ColumnSummary[]): string | undefined {
  const rows = columns.map(({ name, type, detail, weight }) => [name, type, detail, weight?.toFixed(2) ?? '']);
  const weights = columns.some(({ weight }) => weight !== undefined) ? 'Weight' : '';
  if (rows.length === 0) return undefined;
  const rest = rows.length > MOST_COLUMNS ? `\nand ${count(rows.length - MOST_COLUMNS, 'more column')}` : '';
  return table(['Column', 'Type', '', weights], rows.slice(0, MOST_COLUMNS), 3) + rest;
}

/** The largest weights of a linear model with one decision function. */
export function weightsView({ functions: { weights, bias }, encoder }: ModelData): string | undefined {
  if (!weights || bias.length > 1) return undefined;
  const names = featureNames(encoder);
  const first = firstIndexOf(encoder);
  const rows = [...weights.keys()]
    .sort((a, b) => Math.abs(weights[b]) - Math.abs(weights[a]))
    .slice(0, MOST_WEIGHTS)
    .map((feature) => [names[feature] ?? feature + first, significant(weights[feature])]);
  const title = weights.length > MOST_WEIGHTS ? `Feature (the ${MOST_WEIGHTS} heaviest)` : 'Feature';
  return table([title, 'Weight'], [...rows, ['(bias)', significant(bias[0])]]);
}
