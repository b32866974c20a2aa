// Fitting many points without fitting each on every fold.
import { inTurn, partOf } from '../../core/progress.ts';
import { countsOf, mean, sum } from '../../core/statistics.ts';
import { type Control, isPast } from '../../core/steps.ts';
import { lead } from '../metrics/choice.ts';
import { lowerIsBetter, type Metric } from '../metrics/types.ts';
import type { Point, Trial } from '../results.ts';
import { defaultPoint } from './axes.ts';
import { nearestFirst } from './grid.ts';
import type { Scoreboard } from './scoreboard.ts';

/** After each share of the folds, a point may be this many standard errors behind. Points share their luck, so it is few. */
const HEATS = [
  { share: 0.2, errors: 2 },
  { share: 0.4, errors: 0.7 },
  { share: 1, errors: Infinity },
];
/** The share of the work left that a round is guessed to be, since the number of rounds is not known. */
const ROUND_SHARE = 0.5;

export type Work = (batch: Trial[], control: Control) => Promise<void>;

/** Works on the `next` points for as long as any of them is new. */
export async function inRounds(board: Scoreboard, next: () => Point[], control: Control, work: Work): Promise<void> {
  for (let done = 0; ; done += ROUND_SHARE * (1 - done)) {
    const trials = board.enter(next());
    if (trials.length === 0 || isPast(control.deadline)) return;
    await inBatches(board, trials, during(control, done, done + ROUND_SHARE * (1 - done)), work);
  }
}

export function during(control: Control, start: number, end: number): Control {
  return { ...control, onProgress: partOf(control.onProgress, start, end) };
}

/** Fits the trials heat by heat up to fold `last`, and drops those that fall behind the best so far. */
export async function race(
  board: Scoreboard,
  trials: Trial[],
  control: Control,
  last = board.study.folds.count,
): Promise<void> {
  const { count } = board.study.folds;
  let [running, fitted] = [trials, 0];
  await inTurn(HEATS, control, async ({ share, errors }, own) => {
    const end = Math.min(last, Math.ceil(share * count));
    if (end === fitted) return;
    await board.advance(running, fitted, end, own);
    fitted = end;
    running = running.filter(({ status, foldScores }) => status === 'unfinished' && foldScores.length === end);
    const soFar = ({ foldScores }: Trial): number => mean(foldScores.slice(0, end));
    const scores = [...running, ...board.rankingAfter(last).slice(0, 1)].map(soFar).filter(Number.isFinite);
    const best = lowerIsBetter(board.metric) ? Math.min(...scores) : Math.max(...scores);
    const margin = errors * errorAfter(board, best, end);
    for (const trial of running) if (lead(board.metric, best, soFar(trial)) > margin) board.drop(trial);
    running = running.filter(({ status }) => status !== 'dropped');
  });
}

/** A metric that weighs the classes alike is only as sure as its rare classes are large: k² / Σ 1/nₖ rows' worth. */
function effectiveRows({ metric, study }: Scoreboard): number {
  const y = study.truth.y ?? [];
  if (metric === 'accuracy' || metric === 'r2' || lowerIsBetter(metric) || study.whole.labelSets) return y.length;
  const sizes = [...countsOf(Array.from(y)).values()];
  return sizes.length ** 2 / sum(sizes.map((size) => 1 / size));
}

/** The standard error of a score on that many folds. */
export function errorAfter(board: Scoreboard, score: number, folds: number): number {
  return standardError(board.metric, score, (effectiveRows(board) * folds) / board.study.folds.count);
}

/** Roughly the standard error of a score on that many rows: errors count as a Poisson number, losses as a mean. */
function standardError(metric: Metric, score: number, rows: number): number {
  if (lowerIsBetter(metric) || metric === 'r2') return (2 * (metric === 'r2' ? 1 - score : score)) / Math.sqrt(rows);
  return Math.sqrt((1 - score) * rows + 1) / rows;
}

/**
 * One batch shares the most work, but a deadline could leave all of it half done.
 * So under one the batches start small and double, with the points nearest to the defaults first.
 */
export async function inBatches(board: Scoreboard, trials: Trial[], control: Control, work: Work): Promise<void> {
  if (control.deadline === undefined) return work(trials, control);
  const centre = board.ranking()[0]?.parameters ?? defaultPoint(board.study);
  const ordered = nearestFirst(trials, centre);
  for (let start = 0; start < ordered.length; start = 2 * start + 1) {
    const end = Math.min(ordered.length, 2 * start + 1);
    await work(ordered.slice(start, end), during(control, start / ordered.length, end / ordered.length));
  }
}

/** How many folds it takes to hold out this many rows. */
export function foldsHolding(board: Scoreboard, rows: number): number {
  const { count } = board.study.folds;
  return Math.min(count, Math.ceil((count * rows) / effectiveRows(board)));
}

/** Fits the folds from `first` on at one point alone. */
export async function finish(
  board: Scoreboard,
  chosen: Trial | undefined,
  first: number,
  control: Control,
): Promise<void> {
  if (chosen?.foldScores.length !== first) return;
  const isBest = chosen === board.rankingAfter(first)[0];
  if (first === board.folds && isBest) return;
  for (const trial of board.rankingAfter(first)) if (trial !== chosen) board.drop(trial);
  await board.advance([chosen], first, board.folds, control);
}
