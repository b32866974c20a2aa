import { chunksOf } from '../../core/chunks.ts';
import { MaxMarginError } from '../../core/errors.ts';
import { inTurn, mapInSlices } from '../../core/progress.ts';
import { mean } from '../../core/statistics.ts';
import { type Control, isPast } from '../../core/steps.ts';
import { sequence } from '../../data/features.ts';
import { functionCount } from '../../model/voting.ts';
import { chooseMulticlass } from '../../train/classes.ts';
import type { Prepared } from '../../train/prepare.ts';
import { lead, needsScores, ranksRows } from '../metrics/choice.ts';
import { scoreOf } from '../metrics/tally.ts';
import type { Metric } from '../metrics/types.ts';
import { PARAMETERS, type Point, type Trial } from '../results.ts';
import { preparationOf } from '../validation/fold-store.ts';
import { type FoldOutputs, type Study, tallyFolds } from '../validation/study.ts';
import { Validator } from '../validation/validator.ts';
import { byParameters, optionsAt } from './grid.ts';

/** Decision values that one job may bring back: 128 MiB of them. */
const VALUES_A_JOB = 2 ** 24;
/** Errors that belong to one point of a search, and not to the data. */
const FAULTS_OF_A_POINT = ['infeasible', 'not-separable', 'overflow'];

const simplestFirst = byParameters(['cost', ...PARAMETERS]);
const alongCosts = byParameters(PARAMETERS);

/** The points of a search, and how each has scored so far. */
export class Scoreboard {
  readonly study: Study;
  readonly metric: Metric;
  readonly trials: Trial[] = [];
  /** Why the first failed trial failed. */
  failure?: MaxMarginError;
  /** The best that is known so far, on a sample or on some of the folds. It has to do if time runs out. */
  favourite?: Trial;
  /** A trial is scored once it has been fitted on this many folds. */
  folds: number;
  private readonly validator: Validator;
  /** Only of the trials that are under way, of the best, and of the favourite. */
  private readonly outputs = new Map<Trial, FoldOutputs[]>();
  private readonly entered = new Set<string>();
  private leader?: Trial;

  constructor(study: Study, metric: Metric) {
    this.study = study;
    this.metric = metric;
    this.folds = study.folds.count;
    this.validator = new Validator(study);
  }

  /** Gives a trial for each point that has none yet. */
  enter(points: Point[]): Trial[] {
    const known = this.trials.length;
    for (const parameters of points) {
      const key = JSON.stringify(Object.entries(parameters).sort());
      if (!this.entered.has(key)) this.trials.push({ parameters, status: 'unfinished', foldScores: [] });
      this.entered.add(key);
    }
    return this.trials.slice(known);
  }

  /** The trials that were scored on every fold, best first. */
  ranking(): Trial[] {
    return this.trials.filter(({ status, score }) => status === 'scored' && score !== undefined).sort(this.bestFirst);
  }

  /** The best trial that was scored, or else the favourite. */
  best(): Trial | undefined {
    return this.ranking()[0] ?? (this.favourite?.status === 'unfinished' ? this.favourite : undefined);
  }

  /** The trials that have been fitted on just that many folds, best first. */
  rankingAfter(folds: number): Trial[] {
    return this.trials
      .filter(
        ({ foldScores, score, status }) => foldScores.length === folds && score !== undefined && status !== 'dropped',
      )
      .sort(this.bestFirst);
  }

  /** One fold's features under a point's choices. */
  async preparedAt(point: Point, control: Control): Promise<Prepared> {
    const { options, folds } = this.study;
    return (await this.validator.store.get(folds.timeOrder ? folds.count - 1 : 0, { ...options, ...point }, control))
      .prepared;
  }

  outputsOf(trial: Trial): FoldOutputs[] {
    return this.outputs.get(trial) ?? [];
  }

  /** A scored trial's outputs with the threshold, which a search that ranks the rows has left out. */
  async finalOutputsOf(trial: Trial, control: Control): Promise<FoldOutputs[]> {
    const { options, settings } = this.study;
    if (options.threshold === undefined || !ranksRows(this.metric)) return this.outputsOf(trial);
    const candidate = optionsAt(options, settings.kernel, trial.parameters);
    const [outputs] = await this.validator
      .validate([candidate], [...sequence(this.folds)], control)
      .catch((error: unknown) => {
        // A fold may be too small for a threshold that all the rows allow.
        if (error instanceof MaxMarginError && error.code === 'infeasible') return [[]];
        throw error;
      });
    return outputs.length === this.folds && !outputs.some(({ cutShort }) => cutShort) ? outputs : this.outputsOf(trial);
  }

  drop(trial: Trial): void {
    trial.status = 'dropped';
    this.outputs.delete(trial);
  }

  /** Fits the trials on the folds from `first` up to `end`. They have all been fitted on those before. */
  async advance(trials: Trial[], first: number, end: number, control: Control): Promise<void> {
    const folds = Array.from({ length: end - first }, (_, at) => first + at);
    const ordered = trials.toSorted((a, b) => alongCosts(a.parameters, b.parameters));
    const jobs = this.sharingRows(ordered).flatMap((alike) => chunksOf(alike, this.trialsAJob()));
    await inTurn(jobs, control, (some, own) => this.fit(some, folds, own));
  }

  private readonly bestFirst = (a: Trial, b: Trial): number =>
    lead(this.metric, b.score as number, a.score as number) || simplestFirst(a.parameters, b.parameters);

  /** A job packs its rows once, for one kind of kernel. */
  private sharingRows(trials: Trial[]): Trial[][] {
    const groups = new Map<string, Trial[]>();
    for (const trial of trials) {
      const key = JSON.stringify([trial.parameters.kernel, preparationOf(trial.parameters)]);
      groups.set(key, [...(groups.get(key) ?? []), trial]);
    }
    return [...groups.values()];
  }

  private trialsAJob(): number {
    const {
      whole: { classes, labelSets, y },
      settings,
    } = this.study;
    const functions =
      classes.length > 2
        ? functionCount({ classes, multiclass: chooseMulticlass(classes, settings) })
        : (labelSets?.labels.length ?? 1);
    return Math.ceil(VALUES_A_JOB / (y.length * functions));
  }

  /** One bad point fails its whole job, so a failed job is halved until that point is alone. */
  private async fit(trials: Trial[], folds: number[], control: Control): Promise<void> {
    if (isPast(control.deadline)) return;
    const { options, settings } = this.study;
    const shared = {
      ...options,
      probability: this.metric === 'logLoss',
      threshold: ranksRows(this.metric) ? undefined : options.threshold,
    };
    try {
      const candidates = trials.map(({ parameters }) => optionsAt(shared, settings.kernel, parameters));
      const outputs = await this.validator.validate(candidates, folds, control);
      await mapInSlices(trials, control.signal, (trial, at) => this.record(trial, outputs[at]));
    } catch (error) {
      if (!(error instanceof MaxMarginError && FAULTS_OF_A_POINT.includes(error.code))) throw error;
      if (trials.length > 1) {
        const quiet = { ...control, onProgress: undefined };
        await this.fit(trials.slice(0, trials.length >> 1), folds, quiet);
        return this.fit(trials.slice(trials.length >> 1), folds, quiet);
      }
      this.failure ??= error;
      Object.assign(trials[0], { status: 'failed', error: error.message });
    }
  }

  private record(trial: Trial, outputs: FoldOutputs[]): void {
    const cut = outputs.findIndex(({ cutShort }) => cutShort);
    const added = cut < 0 ? outputs : outputs.slice(0, cut);
    const folds = [...this.outputsOf(trial), ...added];
    this.outputs.set(trial, folds);
    trial.foldScores.push(...added.map((fold) => this.score([fold])));
    // Decision values of different models are not on one scale, so their rows are not ranked together.
    const score = ranksRows(this.metric) ? mean(trial.foldScores.filter(Number.isFinite)) : this.score(folds);
    trial.score = Number.isNaN(score) ? undefined : score;
    if (folds.length === this.folds) this.finish(trial);
  }

  private finish(trial: Trial): void {
    trial.status = 'scored';
    const leads = trial.score !== undefined && (!this.leader || this.bestFirst(trial, this.leader) < 0);
    const beaten = leads ? this.leader : trial;
    if (leads) this.leader = trial;
    if (beaten && beaten !== this.favourite) this.outputs.delete(beaten);
  }

  private score(folds: FoldOutputs[]): number {
    const tally = tallyFolds(this.study, folds, needsScores(this.metric));
    return tally.isEmpty ? Number.NaN : scoreOf(tally.result(), this.metric);
  }
}
