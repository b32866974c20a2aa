import { type Control, runSteps } from '../../core/steps.ts';
import { lead } from '../metrics/choice.ts';
import type { Point } from '../results.ts';
import { type Axis, defaultsOn, EVERY_WAY, neighbours, openingPoints, otherTubes, UPWARD } from './axes.ts';
import { during, errorAfter, finish, foldsHolding, inBatches, inRounds, race, type Work } from './race.ts';
import { Scoreboard } from './scoreboard.ts';
import { thinned } from './thinned.ts';

/** The search looks around this many of its best points. */
const LEADERS = 2;
/** Past a sample's best point, the steps are judged on the first folds that hold this many rows. */
const ROWS_TO_COMPARE = 3000;
/** Each of those steps makes the fits slower, so it must gain this many standard errors. */
const LEAST_GAIN = 0.5;

/** Fits every point on every fold. */
export async function searchGrid(board: Scoreboard, points: Point[], control: Control): Promise<void> {
  await inBatches(board, board.enter(points), control, (trials, own) =>
    board.advance(trials, 0, board.study.folds.count, own),
  );
}

/** A search without a grid. */
export interface Strategy {
  /** Finds a good point among all. */
  explore(board: Scoreboard, control: Control): Promise<void>;
  /** The point for all the rows, given the best one for this share of them. */
  carry(point: Point, share: number): Point;
  /** A point and the steps from it that more rows call for. */
  upward(point: Point): Point[];
  /** What plain training would use. */
  defaults(board: Scoreboard): Point;
  /** Whether a sample's best point says much about the best point for all the rows. */
  trustsSample: boolean;
  /** Its fits on many rows are slow. It takes one step there, and scores only the folds that the step was judged on. */
  isThrifty?: boolean;
}

/** On many rows or classes, the search finds its way on a sample and takes only its last steps on them all. */
export async function climb(board: Scoreboard, strategy: Strategy, control: Control): Promise<void> {
  const sample = strategy.trustsSample && (await runSteps(thinned(board.study), { signal: control.signal }));
  if (!sample) return strategy.explore(board, control);
  const rehearsal = new Scoreboard(sample.study, board.metric);
  const halfTime = control.deadline && (Date.now() + control.deadline) / 2;
  await climb(rehearsal, strategy, { ...during(control, 0, 0.3), deadline: halfTime });
  const best = rehearsal.best();
  const start = best && strategy.carry(best.parameters, sample.share);
  const rest = during(control, 0.3, 1);
  return start ? ascend(board, start, strategy, rest) : strategy.explore(board, rest);
}

/** Steps upward for as long as that gains on the first folds, and fits the later folds at the last point alone. */
async function ascend(board: Scoreboard, start: Point, strategy: Strategy, control: Control): Promise<void> {
  const end = foldsHolding(board, ROWS_TO_COMPARE);
  if (strategy.isThrifty && !board.study.foldsAreStated) board.folds = end;
  let [current] = board.enter([start]);
  board.favourite = current;
  const above = (): Point[] => {
    const best = board.rankingAfter(end).at(0);
    const score = best?.score ?? 0;
    // A fit that the time limit cut short says nothing against the sample's point.
    const isOut = current.status === 'failed' || (current.foldScores.length === end && current.score === undefined);
    const gained = lead(board.metric, score, current.score ?? score) > LEAST_GAIN * errorAfter(board, score, end);
    if (best && (isOut || gained)) current = board.favourite = best;
    return current === best && !strategy.isThrifty ? strategy.upward(current.parameters) : [];
  };
  const fit: Work = (batch, own) => board.advance(batch, 0, end, own);
  // The defaults compete too, in case the sample misleads.
  const rivals = board.enter([...strategy.upward(start), strategy.defaults(board)]);
  await fit([current], during(control, 0, 0.1));
  await inBatches(board, rivals, during(control, 0.1, 0.3), fit);
  await inRounds(board, above, during(control, 0.3, 0.5), fit);
  await finish(board, current, end, during(control, 0.5, 1));
}

/** Searches the kernel's and the formulation's parameters, and leaves the features as they are. */
export function parameterSearch(axes: Axis[]): Strategy {
  return {
    explore: (board, control) => climbFromDefaults(board, axes, control),
    carry: (point) => point,
    upward: (point) => neighbours(point, axes, UPWARD),
    defaults: ({ study }) => defaultsOn(study, axes),
    trustsSample: axes.some(({ name }) => name === 'gamma'),
  };
}

/** Scores the defaults, the opening points, and then the neighbours of the best points until all of those are tried. */
async function climbFromDefaults(board: Scoreboard, axes: Axis[], control: Control): Promise<void> {
  await searchGrid(board, [defaultsOn(board.study, axes)], during(control, 0, 0.05));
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
