import type { Search } from '../../analysis/results.ts';
import { count } from '../../core/wording.ts';
import type { Model } from '../../model/load.ts';
import { describeColumns } from '../../preprocess/summary.ts';
import { heading } from '../layout.ts';
import { type Score, withoutCurves } from '../scoring.ts';
import { harmless } from '../terminal.ts';
import { lossCurve } from './loss-curve.ts';
import { metricsView } from './metrics.ts';
import { columnsView, modelSummary, modelView } from './model.ts';
import { searchView } from './search.ts';

/** All that `train` or `tune` has done. */
export interface Fitted {
  model: Model;
  search?: Search;
  tested?: Score;
  /** Those that are neither the model's nor the search's. */
  warnings: string[];
  seconds: { read: number; fit: number };
  output?: string;
  report?: string;
}

/** What `--json` prints. */
export function fittedSummary({ model, search, tested, warnings, seconds, output }: Fitted): object {
  const summary = modelSummary(model);
  return {
    ...summary,
    warnings: [...summary.warnings, ...(search?.warnings ?? []), ...warnings],
    notes: [...summary.notes, ...(search?.notes ?? [])],
    seconds: { ...seconds, predict: tested?.seconds ?? 0 },
    test: tested && withoutCurves(tested.evaluation),
    search: search && { ...search, metrics: search.metrics && withoutCurves(search.metrics) },
    history: model.training.history,
    output,
  };
}

export function fittedView({ model, search, tested, output, report }: Fitted): (string | undefined)[] {
  const { data, training } = model;
  const curve = training.history && lossCurve(training.history[0]);
  const scores = tested
    ? metricsView(`Scores on ${count(tested.evaluation.rows, 'test row')}`, tested.evaluation)
    : search?.metrics && metricsView('Cross-validated scores at the best point', search.metrics);
  const saved = [output && `the model as ${output}`, report && `the report as ${report}`].filter(Boolean).join(' and ');
  return [
    columnsView(describeColumns(data.encoder)),
    search && searchView(search),
    modelView(model),
    curve && heading('Primal loss', curve),
    scores,
    saved && harmless(`Saved ${saved}.`),
  ];
}
