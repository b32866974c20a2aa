// Learns new rows without the old ones. The support vectors stand for those: a fit to them alone gives the same model.
import { MaxMarginError } from '../core/errors.ts';
import { asOptions, checkAgainst, positiveOption } from '../core/options.ts';
import { sum } from '../core/statistics.ts';
import { runSteps } from '../core/steps.ts';
import { count, some } from '../core/wording.ts';
import {
  checkDataset,
  checkUnlabelled,
  type DataInput,
  type Dataset,
  forTask,
  type MultiLabelInput,
  type UnlabelledInput,
} from '../data/dataset.ts';
import { type Features, sequence } from '../data/features.ts';
import { joinRows } from '../data/join-rows.ts';
import { classFinder } from '../data/labels.ts';
import { invalidData, quote } from '../data/messages.ts';
import { modelFromData } from '../model/all-routes.ts';
import { Decider } from '../model/decider.ts';
import { dataOf } from '../model/given.ts';
import type { Model } from '../model/load.ts';
import type {
  ClassifierData,
  DecisionFunctions,
  Label,
  ModelData,
  MultiLabelData,
  RegressorData,
} from '../model/model-data.ts';
import { checkShape } from '../model/shape.ts';
import { encode } from '../preprocess/encode.ts';
import { carryCalibration } from './carry-calibration.ts';
import type { AnyOptions, KernelOption, RunSettings } from './options.ts';
import { RUN_OPTIONS } from './settings.ts';
import { supportClasses, supportLists, supportTargets, supportWeights } from './support-targets.ts';
import { train } from './train.ts';

export interface UpdateOptions extends RunSettings {
  /** 0.001 by default, as in training. */
  tolerance?: number;
}

type Support = NonNullable<DecisionFunctions['support']>;

/** The support vectors and the new rows as one problem. */
interface Joined {
  y: unknown[];
  /** Of the support vectors alone. */
  weights: Float64Array;
  options: AnyOptions;
}

/**
 * A model that has learnt new rows too, which may bring new classes. It keeps the model's preprocessing and parameters.
 * It is close to a fit on all the rows, but not equal: an old row that was no support vector can never become one.
 *
 * @example
 * const later = await update(model, { rows: thisWeek, target: 'churned' });
 */
export async function update<Same extends { readonly data: ModelData }>(
  model: Same,
  input: DataInput | MultiLabelInput | UnlabelledInput,
  options: UpdateOptions = {},
): Promise<Same> {
  const began = performance.now();
  const old = dataOf(model);
  checkAgainst({ ...RUN_OPTIONS, tolerance: positiveOption() }, asOptions(options, 'update'), 'update');
  const support = supportOf(old);
  const control = { signal: options.signal };
  const checking =
    old.task === 'one-class'
      ? checkUnlabelled(input as UnlabelledInput)
      : checkDataset(forTask(old.task, input) as DataInput);
  const added = await runSteps<Dataset>(checking, control);
  const notes = [...(added.notes ?? [])];
  const x = checkShape(
    await runSteps(
      encode(old.encoder, added.x, (note) => notes.push(note)),
      control,
    ),
    old,
  );
  // A regression of a logarithm goes on in that logarithm.
  const decider = new Decider(old.task === 'regress' ? { ...old, logShift: undefined } : old);
  const decide = (rows: Features): Promise<Float64Array> =>
    runSteps(decider.evaluate(rows, { threads: options.threads }), control);

  const { y, weights, options: own } = await join(old, support, added, x, decide);
  const all = Float64Array.from([...weights, ...(added.weights ?? Array.from(added.y, () => 1))]);
  const oldRows = Math.max(old.training.rows, support.rows.length);
  // nu is a share of all the rows, of which only the support vectors are left.
  const nu =
    'nu' in old.formulation
      ? Math.min(1, (old.formulation.nu * (oldRows + sum(all) - support.rows.length)) / sum(all))
      : undefined;
  const start = {
    ...old,
    functions: { ...old.functions, support: { ...support, rows: sequence(support.rows.length) } },
  };
  const rows = { x: joinRows([support.vectors, x]), y, weights: all.every((weight) => weight === 1) ? undefined : all };
  const tolerance = (options.tolerance ?? 0.001) * ((old as RegressorData).targetSpread ?? 1);
  const settings = {
    ...options,
    ...own,
    nu,
    tolerance,
    kernel: old.functions.kernel as KernelOption,
    solver: 'smo' as const,
  };
  const { data } = await train(old.task, rows as DataInput, { ...settings, warmStart: { data: start } });

  const fitted = data.functions.support as Support;
  const numbers = fitted.rows.map((row) => support.rows[row] ?? oldRows + row - support.rows.length);
  const training = {
    ...data.training,
    rows: oldRows + added.y.length,
    seconds: (performance.now() - began) / 1000,
    // The other warnings would judge the model by its support vectors, which are the hardest rows.
    warnings: data.training.warnings.filter((warning) => warning.startsWith('Training did not converge')),
    notes: [
      ...notes,
      ...newLabelNotes(old, data),
      ...data.training.notes.filter((note) => note === data.training.deviceNote),
    ],
  };
  const functions = { ...data.functions, support: { ...fitted, rows: numbers } };
  const learnt = { ...carryCalibration(old, data), functions, features: data.features, training };
  return modelFromData(learnt) as Model & Same;
}

function supportOf(data: ModelData): Support {
  const {
    functions: { kernel, support },
    training,
    formulation,
  } = data;
  const refusal = (cause: string, cure: string): Error =>
    new MaxMarginError('unsupported', `This model cannot be updated, since ${cause}. ${cure}`);
  if (!training.solver)
    throw refusal('another library trained it, and its file does not tell the cost', 'Train the first model here.');
  if (!support)
    throw refusal('its linear solver kept no support vectors', 'Train the first model with the solver smo.');
  if (training.solver?.type === 'landmarks')
    throw refusal('its landmarks do not stand for its rows', 'Train the first model without them.');
  if (kernel.type === 'precomputed') throw refusal('a precomputed kernel keeps no rows', 'Use a custom kernel.');
  if (formulation.type === 'nu-svr')
    throw refusal("it does not keep its tube's width", 'Train the first model with epsilon.');
  if (data.task === 'multi-label' && data.balanced)
    throw refusal("it does not keep its labels' weights", 'Train the first model with a threshold in their place.');
  return support;
}

async function join(
  old: ModelData,
  support: Support,
  added: Dataset,
  x: Features,
  decide: (rows: Features) => Promise<Float64Array>,
): Promise<Joined> {
  const { cost = 1, epsilon = 0 } = old.formulation as { cost?: number; epsilon?: number };
  const weightsAt = (bound: number, classWeightOf = (_: number): number => 1): Float64Array =>
    supportWeights(old, support, bound, classWeightOf);
  if (old.task === 'one-class') {
    return {
      y: [],
      weights: weightsAt(old.formulation.type === 'svdd' ? Infinity : 1),
      options: { svdd: old.formulation.type === 'svdd' },
    };
  }
  if (old.task === 'multi-label') {
    const lists = supportLists(old, support, await decide(support.vectors));
    return { y: [...lists, ...added.y], weights: weightsAt(cost), options: { cost } };
  }
  if (old.task === 'classify') {
    const { classes, multiclass } = old;
    const known = supportClasses(old, support, multiclass === 'ovr' ? await decide(support.vectors) : undefined);
    const find = classFinder(classes);
    const classWeights = old.classWeights && new Map(classes.map((label, at) => [label, old.classWeights?.[at] ?? 1]));
    const y = [...known, ...Array.from(added.y, (label) => classes[find(label)] ?? asLabelLike(label, classes[0]))];
    const options = { ...('cost' in old.formulation && { cost }), multiclass, classWeights };
    return { y, weights: weightsAt(cost, (vector) => classWeights?.get(known[vector]) ?? 1), options };
  }
  // The functions are in the target's units, where the cost and the tube are larger by the target's spread.
  const { targetSpread: unit = 1, logShift } = old;
  const targets = Array.from(added.y, (target, row) => solvedTarget(target, logShift, row));
  const errors = Array.from(await decide(x), (value, row) => targets[row] - value);
  const known = supportTargets(support, await decide(support.vectors), errors, unit * cost, unit * epsilon);
  return {
    y: [...known, ...targets],
    weights: weightsAt(unit * cost),
    options: { cost: unit * cost, epsilon: unit * epsilon },
  };
}

/** A batch whose labels all look like numbers is read as numbers, though the model's are texts. */
function asLabelLike(label: Label, known: Label): Label {
  return typeof known === 'string' ? String(label) : label;
}

function solvedTarget(target: Label, logShift: number | undefined, row: number): number {
  const value = typeof target !== 'number' ? NaN : logShift === undefined ? target : Math.log(target + logShift);
  if (Number.isFinite(value)) return value;
  const wanted =
    logShift === undefined ? 'a number' : `a number above ${-logShift || 0}, since the model fits its logarithm`;
  throw invalidData(`Row ${row + 1} has the target ${quote(target)}, but it must be ${wanted}. Correct it.`);
}

function newLabelNotes(old: ModelData, data: ModelData): string[] {
  const [before, after] = [old, data].map(
    (own) => (own as ClassifierData).classes ?? (own as MultiLabelData).labels ?? [],
  );
  const added = after.filter((label) => !before.includes(label));
  if (added.length === 0) return [];
  const { sigmoids, threshold } = old as ClassifierData;
  const rough = sigmoids ? ' Its probabilities are a rough guess until the model is trained anew.' : '';
  const lost = threshold && old.task === 'classify' ? ' The threshold was for two classes, and is gone.' : '';
  return [`Learnt ${count(added.length, 'new label')}: ${some(added.map(quote))}.${rough}${lost}`];
}
