// Models and fits in words, for a page or a terminal.

import { selectionOf } from '../analysis/selected-features.ts';
import { duration, significant, some, whole } from '../core/wording.ts';
import { rowCount } from '../data/features.ts';
import type { Kernel } from '../kernels/kernel.ts';
import type { ModelData } from '../model/model-data.ts';
import type { Formulation } from '../solvers/job.ts';

const FORMULATIONS: Record<Formulation['type'], string> = {
  'c-svc': 'C-SVC',
  'nu-svc': 'nu-SVC',
  'epsilon-svr': 'epsilon-SVR',
  'nu-svr': 'nu-SVR',
  'one-class': 'one-class SVM',
  svdd: 'SVDD',
};

const MOST_SELECTED = 20;
const MULTICLASS = { ovo: 'one against one', ovr: 'one against the rest' };

/** Such as "rbf (gamma 0.5)". */
function withSettings(name: string, { type: _, ...settings }: { type: string }): string {
  const written = Object.entries(settings).flatMap(([setting, value]) => {
    if (typeof value === 'number') return `${setting} ${significant(value)}`;
    return typeof value === 'string' ? `${setting} ${value}` : [];
  });
  return written.length > 0 ? `${name} (${written.join(', ')})` : name;
}

export function describeKernel(kernel: Kernel): string {
  return withSettings(kernel.type, kernel);
}

/** A solver's distance from the optimum. Below a millionth it is only the optimum's own error. */
export function describeDistance(distance: number): string {
  return distance < 1e-6 ? '< 0.0001%' : `${significant(100 * distance, 2)}%`;
}

/** Names and values. A value is undefined where the model has no such thing. */
export function modelFacts(data: ModelData): Record<string, string | undefined> {
  const { formulation, functions, training } = data;
  const classifier = data.task === 'classify' ? data : undefined;
  const selection = selectionOf(data);
  const known = (value: number, write: (value: number) => string) => (value ? write(value) : undefined);
  return {
    Formulation: withSettings(FORMULATIONS[formulation.type], formulation),
    Kernel: describeKernel(functions.kernel),
    Target: data.target,
    'Fitted to':
      data.task === 'regress' && data.logShift !== undefined
        ? `ln(target${data.logShift ? ` + ${significant(data.logShift)}` : ''})`
        : undefined,
    Classes: classifier && some(classifier.classes),
    'Positive class': classifier?.positive?.toString(),
    Labels: data.task === 'multi-label' ? some(data.labels) : undefined,
    Threshold: 'threshold' in data ? data.threshold?.rule : undefined,
    Multiclass: classifier && classifier.classes.length > 2 ? MULTICLASS[classifier.multiclass] : undefined,
    Columns:
      data.encoder?.kind === 'table' && data.encoder.maps?.some(({ curve }) => curve)
        ? 'transformed one by one'
        : undefined,
    Solver: training.solver && withSettings(training.solver.type, training.solver),
    'Training rows': known(training.rows, whole),
    Features: known(data.features, whole),
    Selected: selection && (selection.length > 0 ? some(selection, MOST_SELECTED) : 'none'),
    'Support vectors': functions.support && whole(rowCount(functions.support.vectors)),
    Objective: known(training.objective, (objective) => significant(objective, 7)),
    Converged: training.solver && (training.converged ? 'yes' : 'no'),
    'Training time': known(training.seconds, duration),
  };
}
