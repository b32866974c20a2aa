import { baselineWarnings, metricServed } from '../analysis/metrics/baseline.ts';
import type { ClassificationMetrics, Evaluation } from '../analysis/metrics/types.ts';
import type { Contributions, Importances, Search } from '../analysis/results.ts';
import {
  anyOption,
  type Check,
  checkAgainst,
  functionOption,
  option,
  resultOption,
  textOption,
} from '../core/options.ts';
import { sumOf } from '../core/statistics.ts';
import { count, whole } from '../core/wording.ts';
import { quoteAll } from '../data/messages.ts';
import { dataOf } from '../model/given.ts';
import type { Label, ModelData } from '../model/model-data.ts';
import { describeColumns } from '../preprocess/summary.ts';
import { calibrationCard, confusionCard, precisionRecallCard, rocCard, shownClasses } from './charts/classification.ts';
import { contributionCards } from './charts/contributions.ts';
import { importanceCard } from './charts/importance.ts';
import { regressionCards } from './charts/regression.ts';
import { describePoint, searchCard } from './charts/search.ts';
import { modelFacts } from './describe.ts';
import { positiveName, SCORE_NAMES, writtenMetrics, writtenScores } from './metrics.ts';
import { type Card, renderPage } from './page.ts';
import { factTable, table } from './tables.ts';

/** What is known of a model. The page shows the parts that are given. */
export interface Findings {
  model: { data: ModelData };
  /** From `evaluate` with `curves: true`. Without it, a search's out-of-fold metrics are shown. */
  evaluation?: Evaluation;
  /** What the evaluation's rows are, such as "held-out rows" or "rows of test.csv". */
  scoredOn?: string;
  /** From `tune`. */
  search?: Search;
  /** From `explain`. */
  importances?: Importances;
  /** From `explain` with a `row`. */
  contributions?: Contributions;
  /** Shown with the model's own warnings. */
  notes?: readonly string[];
  title?: string;
  /** Rewrites each warning and note, so that its advice can name the controls of your own program. */
  reword?: (message: string) => string;
}

const FINDINGS = {
  model: anyOption(),
  evaluation: resultOption('evaluate', 'task'),
  scoredOn: textOption(),
  search: resultOption('tune', 'trials'),
  importances: resultOption('explain', 'importances'),
  contributions: resultOption('explain with a row', 'base'),
  notes: option('a list', Array.isArray),
  title: textOption(),
  reword: functionOption(),
} satisfies Record<keyof Findings, Check>;

const HEADLINE_METRICS = 6;
const MOST_COLUMNS = 200;

/**
 * A self-contained page about a model: its scores, its errors, the search that found it and the columns that it reads.
 *
 * @example
 * const evaluation = evaluate(model, test, { curves: true });
 * await writeFile('report.html', await modelReport({ model, evaluation, scoredOn: 'held-out rows' }));
 */
export async function modelReport(findings: Findings): Promise<string> {
  checkAgainst(FINDINGS, findings, 'modelReport');
  const { model, search, importances, notes = [], evaluation = search?.metrics } = findings;
  const { training, target } = dataOf(model);
  const metrics = evaluation ? writtenMetrics(evaluation) : [];
  return renderPage({
    title: findings.title ?? (target === undefined ? 'Model report' : `Predicting ${target}`),
    subtitle: summaryOf(findings),
    figures: Object.fromEntries(metrics.slice(0, HEADLINE_METRICS)),
    warnings: [
      ...unknownLabels(model.data, evaluation),
      ...training.warnings,
      ...(search?.warnings ?? []),
      ...(findings.evaluation ? baselineWarnings(findings.evaluation, search?.metric ?? metricServed(model.data)) : []),
      ...training.notes,
      ...(search?.notes ?? []),
      ...notes,
    ].map((message) => findings.reword?.(message) ?? message),
    cards: [
      ...(evaluation ? errorCards(evaluation) : []),
      importances && importanceCard(importances, evaluation?.rows),
      ...(findings.contributions ? contributionCards(findings.contributions) : []),
      search && searchCard(search),
      evaluation && hasClasses(evaluation) && classesCard(evaluation, metrics.slice(HEADLINE_METRICS)),
      { title: 'The model', body: factTable(modelFacts(model.data)) },
      columnsCard(model.data),
    ],
  });
}

function summaryOf({ evaluation, scoredOn = 'rows', search }: Findings): string {
  const best = search ? `The search chose ${describePoint(search.parameters)}. ` : '';
  if (evaluation) return `${best}Scored on ${whole(evaluation.rows)} ${scoredOn}.`;
  if (!search?.metrics) return `${best}The model has not been scored.`;
  const scored = `Scored on ${count(search.metrics.rows, 'row')}, each while it was held out in cross-validation.`;
  return `${best}${scored} The same folds chose the point, so new rows may score a little worse.`;
}

function unknownLabels(model: ModelData, evaluation?: Evaluation): string[] {
  if (model.task !== 'classify' || evaluation?.task !== 'classify') return [];
  const unknown = evaluation.perClass.filter(({ label }) => !model.classes.includes(label));
  if (unknown.length === 0) return [];
  const labels = `label${unknown.length > 1 ? 's' : ''} ${quoteAll(unknown.map(({ label }) => String(label)))}`;
  const rows = count(
    sumOf(unknown, ({ support }) => support),
    'row',
  );
  return [
    `The model never saw the ${labels}, so it got ${rows} wrong for that reason alone. Check the spelling, or train on such rows too.`,
  ];
}

function hasClasses(evaluation: Evaluation): evaluation is Evaluation & ClassificationMetrics {
  return 'perClass' in evaluation;
}

function errorCards(evaluation: Evaluation): (Card | false | undefined)[] {
  if (evaluation.task === 'multi-label') {
    const rows = evaluation.perLabel
      .toSorted((a, b) => b.support - a.support)
      .slice(0, MOST_COLUMNS)
      .map(writtenScores);
    const cut = rows.length < evaluation.perLabel.length ? `The commonest ${MOST_COLUMNS}.` : undefined;
    return [{ title: 'Each label', hint: cut, body: table(['Label', ...SCORE_NAMES], rows) }];
  }
  if (evaluation.task === 'regress')
    return evaluation.curves ? regressionCards(evaluation.curves, evaluation.rows) : [];
  const { roc = [], calibration } = evaluation.curves ?? {};
  return [
    hasClasses(evaluation) && confusionCard(evaluation),
    roc.length > 0 &&
      rocCard(evaluation.task === 'one-class' ? [{ ...roc[0], label: positiveName(evaluation) as Label }] : roc),
    roc.length === 1 && hasClasses(evaluation) && precisionRecallCard(roc[0], evaluation, positiveName(evaluation)),
    calibration && calibrationCard(calibration, positiveName(evaluation)),
  ];
}

function classesCard(metrics: ClassificationMetrics, overall: [string, string][]): Card {
  const byClass = table(
    ['Class', ...SCORE_NAMES],
    shownClasses(metrics).map((k) => writtenScores(metrics.perClass[k])),
  );
  return { title: 'More scores', body: [byClass, table(['Overall', 'Score'], overall)] };
}

function columnsCard({ encoder }: ModelData): Card | undefined {
  const columns = describeColumns(encoder);
  if (columns.length === 0) return undefined;
  const header = [
    'Column',
    'Type',
    'Detail',
    ...(columns.some(({ weight }) => weight !== undefined) ? ['Weight'] : []),
  ];
  const rows = columns
    .slice(0, MOST_COLUMNS)
    .map(({ name, type, detail, weight }) => [name, type, detail, weight?.toFixed(2) ?? ''].slice(0, header.length));
  const cut = rows.length < columns.length ? ` The first ${MOST_COLUMNS} of ${whole(columns.length)}.` : '';
  return {
    title: 'Columns',
    hint: `How each column of the table is read.${cut}`,
    body: table(header, rows, 'prose'),
  };
}
