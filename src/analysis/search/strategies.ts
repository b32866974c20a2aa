import { inTurn, partOf } from '../../core/progress.ts';
import { countsOf, mean, sum } from '../../core/statistics.ts';
import { type Control, isPast } from '../../core/steps.ts';
import type { Label } from '../../model/model-data.ts';
import { lead } from '../metrics/choice.ts';
import { lowerIsBetter, type Metric } from '../metrics/types.ts';
import type { Point, Trial } from '../results.ts';
import { type Axis, defaultPoint, neighbours, openingPoints, otherTubes } from './axes.ts';
import { combinations, nearestFirst } from './grid.ts';
import type { Scoreboard } from './scoreboard.ts';

/** The search looks around this many of its best points. */
const LEADERS = 2;
/** After each share of the folds, a point may be this many standard errors behind. Points share their luck, so it is few. */
const HEATS = [
  { share: 0.2, errors: 2 },
  { share: 0.4, errors: 0.7 },
  { share: 1, errors: Infinity },
];
/** The share of the work left that a round is guessed to be, since the number of rounds is not known. */
const ROUND_SHARE = 0.5;

/** Fits every point on every fold. */
export async function searchGrid(board: Scoreboard, points: Point[], control: Control): Promise<void> {
  await inBatches(board, board.enter(points), control, (trials, own) =>
    board.advance(trials, 0, board.study.folds.count, own),
  );
}

/** Scores the defaults, the opening points, and then the neighbours of the best points until all of those are tried. */
export async function climb(board: Scoreboard, axes: Axis[], control: Control): Promise<void> {
  const defaults = defaultPoint(board.study);
  const start = combinations(Object.fromEntries(axes.map(({ name }) => [name, [defaults[name]]])));
  await searchGrid(board, start, { ...control, onProgress: partOf(control.onProgress, 0, 0.05) });
  let trials = board.enter(openingPoints(axes));
  let isLast = false;
  for (let done = 0.05; trials.length > 0 && !isPast(control.deadline); done += ROUND_SHARE * (1 - done)) {
    const onProgress = partOf(control.onProgress, done, done + ROUND_SHARE * (1 - done));
    await inBatches(board, trials, { ...control, onProgress }, (batch, own) => race(board, batch, own));
    const leaders = board.ranking().slice(0, LEADERS);
    if (isLast || leaders.length === 0) return;
    trials = board.enter(leaders.flatMap(({ parameters }) => neighbours(parameters, axes)));
    isLast = trials.length === 0;
    if (isLast) trials = board.enter(otherTubes(leaders[0].parameters, axes));
  }
}

/** Fits the trials heat by heat, and drops those that fall behind the best of them or the best so far. */
async function race(board: Scoreboard, trials: Trial[], control: Control): Promise<void> {
  const { count } = board.study.folds;
  const rows = effectiveRows(board.metric, board.study.truth.y ?? []);
  let [running, fitted] = [trials, 0];
  await inTurn(HEATS, control, async ({ share, errors }, own) => {
    const end = Math.ceil(share * count);
    if (end === fitted) return;
    await board.advance(running, fitted, end, own);
    fitted = end;
    running = running.filter(({ status, foldScores }) => status === 'unfinished' && foldScores.length === end);
    const soFar = ({ foldScores }: Trial): number => mean(foldScores.slice(0, end));
    const scores = [...running, ...board.ranking().slice(0, 1)].map(soFar).filter(Number.isFinite);
    const best = lowerIsBetter(board.metric) ? Math.min(...scores) : Math.max(...scores);
    const margin = errors * standardError(board.metric, best, (rows * end) / count);
    for (const trial of running) if (lead(board.metric, best, soFar(trial)) > margin) board.drop(trial);
    running = running.filter(({ status }) => status !== 'dropped');
  });
}

/** A metric that weighs the classes alike is only as sure as its rare classes are large: k² / Σ 1/nₖ rows' worth. */
function effectiveRows(metric: Metric, y: ArrayLike<Label>): number {
  if (metric === 'accuracy' || metric === 'r2' || lowerIsBetter(metric)) return y.length;
  const sizes = [...countsOf(Array.from(y)).values()];
  return sizes.length ** 2 / sum(sizes.map((size) => 1 / size));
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
async function inBatches(
  board: Scoreboard,
  trials: Trial[],
  control: Control,
  work: (batch: Trial[], control: Control) => Promise<void>,
): Promise<void> {
  if (control.deadline === undefined) return work(trials, control);
  const centre = board.ranking()[0]?.parameters ?? defaultPoint(board.study);
  const ordered = nearestFirst(trials, centre);
  for (let start = 0; start < ordered.length; start = 2 * start + 1) {
    const end = Math.min(ordered.length, 2 * start + 1);
    const onProgress = partOf(control.onProgress, start / ordered.length, end / ordered.length);
    await work(ordered.slice(start, end), { ...control, onProgress });
  }
}
