import { type Control, isPast } from '../../core/steps.ts';
import { lead } from '../metrics/choice.ts';
import { lowerIsBetter, type Metric } from '../metrics/types.ts';
import { partOf } from '../progress.ts';
import type { Point, Trial } from '../results.ts';
import { sum } from '../statistics.ts';
import { type Axis, defaultPoint } from './axes.ts';
import { combinations, distance, nearestFirst } from './grid.ts';
import type { Scoreboard } from './scoreboard.ts';

/** The search looks around this many of its best points. */
const LEADERS = 2;
/** The share of the work left that a round is guessed to be, since the number of rounds is not known. */
const ROUND_SHARE = 0.5;

/** Fits every point on every fold. */
export async function searchGrid(board: Scoreboard, points: Point[], control: Control): Promise<void> {
  await inBatches(board, board.enter(points), control, (trials, own) =>
    board.advance(trials, 0, board.study.folds.count, own),
  );
}

/**
 * Scores the defaults, then a block of points around the data's scale, then the neighbours of the best points for as
 * long as that finds a better one.
 */
export async function climb(board: Scoreboard, axes: Axis[], control: Control): Promise<void> {
  const defaults = defaultPoint(board.study);
  const start = combinations(Object.fromEntries(axes.map(({ name }) => [name, [defaults[name]]])));
  await searchGrid(board, start, { ...control, onProgress: partOf(control.onProgress, 0, 0.05) });
  let points = combinations(Object.fromEntries(axes.map(({ name, opening }) => [name, opening])));
  for (let done = 0.05, round = 0; !isPast(control.deadline); done += ROUND_SHARE * (1 - done), round++) {
    const tried = new Set(board.trials.map(({ parameters }) => JSON.stringify(parameters)));
    const fresh = [...new Map(points.map((point) => [JSON.stringify(point), point]))].filter(
      ([key]) => !tried.has(key),
    );
    const [before] = board.ranking();
    const onProgress = partOf(control.onProgress, done, done + ROUND_SHARE * (1 - done));
    const trials = board.enter(fresh.map(([, point]) => point));
    await inBatches(board, trials, { ...control, onProgress }, (batch, own) => race(board, batch, own));
    const leaders = board.ranking().slice(0, LEADERS);
    if (round > 0 && leaders[0]?.score === before?.score) return;
    points = leaders.flatMap(({ parameters }) => neighbours(parameters, axes));
  }
}

/** The nearest point on the axes, and all those within a step of it. */
function neighbours(point: Point, axes: Axis[]): Point[] {
  const around = axes.map(({ name, values }) => {
    const distances = values.map((value) => distance({ [name]: value }, point));
    const nearest = distances.indexOf(Math.min(...distances));
    return [name, values.slice(Math.max(0, nearest - 1), nearest + 2)];
  });
  return combinations(Object.fromEntries(around));
}

/** Fits the trials on the first folds, and only those that are still in the running on the others. */
async function race(board: Scoreboard, trials: Trial[], control: Control): Promise<void> {
  const {
    metric,
    study: { folds },
  } = board;
  const heat = Math.ceil(folds.count / 5);
  await board.advance(trials, 0, heat, { ...control, onProgress: partOf(control.onProgress, 0, 0.3) });
  const early = ({ foldScores }: Trial): number => sum(foldScores.slice(0, heat)) / heat;
  const entrants = trials.filter(({ status, foldScores }) => status === 'unfinished' && foldScores.length === heat);
  const scores = [...entrants, ...board.ranking().slice(0, 1)].map(early).filter(Number.isFinite);
  const best = lowerIsBetter(metric) ? Math.min(...scores) : Math.max(...scores);
  const margin = chance(metric, best, (folds.foldOfRow.length * heat) / folds.count);
  for (const trial of entrants) if (lead(metric, best, early(trial)) > margin) board.drop(trial);
  const survivors = entrants.filter(({ status }) => status !== 'dropped');
  await board.advance(survivors, heat, folds.count, { ...control, onProgress: partOf(control.onProgress, 0.3, 1) });
}

/** Roughly the standard error of a score on that many rows: errors count as a Poisson number, losses as a mean. */
function chance(metric: Metric, score: number, rows: number): number {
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
