import { inTurn, partOf } from '../../core/progress.ts';
import { countsOf, mean, sum } from '../../core/statistics.ts';
import { type Control, isPast, runSteps } from '../../core/steps.ts';
import { lead } from '../metrics/choice.ts';
import { lowerIsBetter, type Metric } from '../metrics/types.ts';
import type { Point, Trial } from '../results.ts';
import { type Axis, defaultPoint, EVERY_WAY, neighbours, openingPoints, otherTubes, UPWARD } from './axes.ts';
import { nearestFirst } from './grid.ts';
import { Scoreboard } from './scoreboard.ts';
import { thinned } from './thinned.ts';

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

/** Past a sample's best point, the steps are judged on the first folds that hold this many rows. */
const ROWS_TO_COMPARE = 3000;

type Work = (batch: Trial[], control: Control) => Promise<void>;

/** Fits every point on every fold. */
export async function searchGrid(board: Scoreboard, points: Point[], control: Control): Promise<void> {
  await inBatches(board, board.enter(points), control, (trials, own) =>
    board.advance(trials, 0, board.study.folds.count, own),
  );
}

/** The search without a grid. On many rows, it finds its way on a sample and takes only its last steps on them all. */
export async function climb(board: Scoreboard, axes: Axis[], control: Control): Promise<void> {
  const hasGamma = axes.some(({ name }) => name === 'gamma');
  const sample = hasGamma && (await runSteps(thinned(board.study), { signal: control.signal }));
  if (!sample) return climbFromDefaults(board, axes, control);
  const rehearsal = new Scoreboard(sample, board.metric);
  const halfTime = control.deadline && (Date.now() + control.deadline) / 2;
  await climb(rehearsal, axes, { ...during(control, 0, 0.3), deadline: halfTime });
  const [best] = rehearsal.ranking();
  const rest = during(control, 0.3, 1);
  return best ? ascend(board, best.parameters, axes, rest) : climbFromDefaults(board, axes, rest);
}

/**
 * Steps upward, and fits the later folds at the best point alone. Each step is dearer than the last,
 * so another is taken only after one that gained a standard error on the first folds.
 */
async function ascend(board: Scoreboard, start: Point, axes: Axis[], control: Control): Promise<void> {
  const { count } = board.study.folds;
  const end = Math.min(count, Math.ceil((count * ROWS_TO_COMPARE) / effectiveRows(board)));
  const rows = (effectiveRows(board) * end) / count;
  let from: Trial | undefined = board.enter([start])[0];
  const above = (): Point[] => {
    const best = board.bestAfter(end);
    const [now, before] = [best?.score ?? 0, from?.score];
    const gained = before === undefined || lead(board.metric, now, before) > standardError(board.metric, now, rows);
    from = best;
    return best && gained ? neighbours(best.parameters, axes, UPWARD) : [];
  };
  const fit: Work = (batch, own) => board.advance(batch, 0, end, own);
  // The defaults compete too, in case the sample misleads.
  const rivals = board.enter([...neighbours(start, axes, UPWARD), defaultsOn(board, axes)]);
  await inBatches(board, [from, ...rivals], during(control, 0, 0.3), fit);
  await inRounds(board, above, during(control, 0.3, 0.5), fit);
  const best = board.bestAfter(end);
  if (!best || end === count) return;
  for (const trial of board.trials) if (trial !== best && trial.foldScores.length === end) board.drop(trial);
  await board.advance([best], end, count, during(control, 0.5, 1));
}

function defaultsOn(board: Scoreboard, axes: Axis[]): Point {
  const defaults = defaultPoint(board.study);
  return Object.fromEntries(axes.map(({ name }) => [name, defaults[name]]));
}

/** Scores the defaults, the opening points, and then the neighbours of the best points until all of those are tried. */
async function climbFromDefaults(board: Scoreboard, axes: Axis[], control: Control): Promise<void> {
  await searchGrid(board, [defaultsOn(board, axes)], during(control, 0, 0.05));
  const racing: Work = (batch, own) => race(board, batch, own);
  const leaders = (): Point[] =>
    board
      .ranking()
      .map(({ parameters }) => parameters)
      .slice(0, LEADERS);
  const around = (): Point[] => leaders().flatMap((point) => neighbours(point, axes, EVERY_WAY));
  await inBatches(board, board.enter(openingPoints(axes)), during(control, 0.05, 0.5), racing);
  await inRounds(board, around, during(control, 0.5, 0.95), racing);
  const [best] = leaders();
  if (best) await inRounds(board, () => otherTubes(best, axes), during(control, 0.95, 1), racing);
}

/** Works on the `next` points for as long as any of them is new. */
async function inRounds(board: Scoreboard, next: () => Point[], control: Control, work: Work): Promise<void> {
  for (let done = 0; ; done += ROUND_SHARE * (1 - done)) {
    const trials = board.enter(next());
    if (trials.length === 0 || isPast(control.deadline)) return;
    await inBatches(board, trials, during(control, done, done + ROUND_SHARE * (1 - done)), work);
  }
}

function during(control: Control, start: number, end: number): Control {
  return { ...control, onProgress: partOf(control.onProgress, start, end) };
}

/** Fits the trials heat by heat, and drops those that fall behind the best of them or the best so far. */
async function race(board: Scoreboard, trials: Trial[], control: Control): Promise<void> {
  const { count } = board.study.folds;
  const rows = effectiveRows(board);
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
function effectiveRows({ metric, study }: Scoreboard): number {
  const y = study.truth.y ?? [];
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
async function inBatches(board: Scoreboard, trials: Trial[], control: Control, work: Work): Promise<void> {
  if (control.deadline === undefined) return work(trials, control);
  const centre = board.ranking()[0]?.parameters ?? defaultPoint(board.study);
  const ordered = nearestFirst(trials, centre);
  for (let start = 0; start < ordered.length; start = 2 * start + 1) {
    const end = Math.min(ordered.length, 2 * start + 1);
    await work(ordered.slice(start, end), during(control, start / ordered.length, end / ordered.length));
  }
}
