import { sumOf } from '../core/statistics.ts';
import { isTexts } from '../data/features.ts';
import type { ModelData, Training } from '../model/model-data.ts';
import type { FitResult } from '../solvers/job.ts';
import { assembleFunctions } from './functions.ts';
import type { Plan } from './plan.ts';
import type { Prepared } from './prepare.ts';
import type { Settings } from './settings.ts';
import { findWarnings } from './warnings.ts';

const NOT_FOR_GPU =
  "The CPU did the work. The GPU takes only this machine's fits by the smo solver, on dense rows of numbers that suit float32.";

/** The model that the plan's results make, before calibration. There is one fit for each decision function. */
export function buildModel(prepared: Prepared, settings: Settings, plan: Plan, fits: FitResult[]): ModelData {
  const { x, encoder, classes, targetScale } = prepared;
  const { task, formulation, solver } = settings;
  const common = {
    formulation,
    features: isTexts(x) ? 0 : x.columns,
    functions: assembleFunctions(prepared, plan.tasks[0].kernel, solver, fits),
    encoder,
    target: prepared.target,
    training: summarise(prepared, settings, plan, fits),
  };
  if (task === 'classify') {
    const written = prepared.spellings;
    const spellings = written && classes.map((label) => written.get(label as number) ?? String(label));
    const { multiclass, classWeights } = plan;
    return {
      task,
      classes: Object.freeze(classes),
      spellings,
      positive: prepared.positive,
      classWeights,
      multiclass,
      ...common,
    };
  }
  if (task === 'multi-label')
    return {
      task,
      labels: Object.freeze(prepared.labelSets?.labels ?? []),
      balanced: settings.classWeights ? true : undefined,
      ...common,
    };
  return task === 'regress'
    ? { task, targetSpread: targetScale?.spread, logShift: prepared.logShift, ...common }
    : { task, ...common };
}

function summarise(prepared: Prepared, settings: Settings, plan: Plan, fits: FitResult[]): Training {
  const device = fits.some((fit) => fit.device) ? 'gpu' : 'cpu';
  const isOverruled = settings.device === 'gpu' && device === 'cpu';
  const deviceNote = fits.find((fit) => fit.deviceNote)?.deviceNote ?? (isOverruled ? NOT_FOR_GPU : undefined);
  return {
    converged: fits.every((fit) => fit.stop === 'converged'),
    objective: sumOf(fits, (fit) => fit.objective),
    gap: fits.reduce((most, fit) => Math.max(most, fit.gap), 0),
    iterations: sumOf(fits, (fit) => fit.iterations),
    seconds: 0,
    warnings: findWarnings(prepared, settings, plan, fits),
    notes: deviceNote ? [...prepared.notes, deviceNote] : prepared.notes,
    device,
    deviceNote,
    rows: prepared.y.length,
    solver: settings.solver,
    fits: fits.map(({ bias, objective, primal, gap, iterations, stop, support, accuracy, width }) => {
      return { bias, objective, primal, gap, iterations, stop, support, accuracy, width };
    }),
    history: settings.history ? fits.map((fit) => fit.history ?? []) : undefined,
  };
}
