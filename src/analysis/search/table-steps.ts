// How the search of a table moves along gamma, the cost and epsilon. Each function gives the points of the next round.
import { lead } from '../metrics/choice.ts';
import type { Point, Trial } from '../results.ts';
import { preparationOf } from '../validation/fold-store.ts';
import { tallyFolds } from '../validation/study.ts';
import { rounded, tubeFor } from './kernel-starts.ts';
import { errorAfter } from './race.ts';
import type { Scoreboard } from './scoreboard.ts';

/** Factors for gamma and the cost. */
type Move = [gamma: number, cost: number];

/** With a rough kernel, a smaller gamma does much what a smaller cost does. RBF needs its width searched. */
const STEPS: Move[] = [
  [1, 3],
  [1, 1 / 3],
  [4, 1],
];
const STEPS_OF_RBF: Move[] = [...STEPS, [1 / 4, 1], [1 / 4, 3], [4, 1 / 3]];
/** Towards finer detail, and towards a linear model. */
const STRIDES: Move[] = [
  [4, 6],
  [1 / 8, 24],
];

/** Another step follows one that gained this many standard errors. */
const LEAST_GAIN = 0.1;
/** A high cost makes a noisy regression slow, and gains nothing there: its limit is `timesNoise` over the noise. */
const COSTS = { least: 0.02, most: 3000, timesNoise: 25 };

/** What the user states is not in a point, and so does not move. */
export function scaled(point: Point, [ofGamma, ofCost]: Move): Point {
  const times = (name: 'gamma' | 'cost', factor: number): Point =>
    point[name] && factor !== 1 ? { [name]: rounded(point[name] * factor) } : {};
  return { ...point, ...times('gamma', ofGamma), ...times('cost', ofCost) };
}

/** A regression's error as a share of the target's standard deviation. */
export function noiseOf(board: Scoreboard, trial: Trial): number | undefined {
  if (board.study.settings.task !== 'regress') return undefined;
  const metrics = tallyFolds(board.study, board.outputsOf(trial), false).result();
  return metrics.task === 'regress' ? Math.sqrt(1 - metrics.r2) : undefined;
}

function moved({ study }: Scoreboard, point: Point, moves: Move[], noise: number | undefined): Point[] {
  const most = study.settings.task === 'regress' && noise ? Math.min(COSTS.most, COSTS.timesNoise / noise) : COSTS.most;
  // Epsilon follows the error down, but not by so little that points differ in nothing else.
  const narrower = noise !== undefined && point.epsilon !== undefined && tubeFor(noise) <= point.epsilon / 2;
  const from = narrower ? { ...point, epsilon: tubeFor(noise) } : point;
  const points = [from, ...moves.map((move) => scaled(from, move))];
  return points.filter(({ cost }) => cost === point.cost || (Number(cost) >= COSTS.least && Number(cost) <= most));
}

/** The neighbours of the best point after `end` folds, for as long as the last ones were a gain. */
export function stepsFromBest(board: Scoreboard, end: number): () => Point[] {
  let reached: number | undefined;
  return () => {
    const best = board.rankingAfter(end).at(0);
    const score = best?.score ?? 0;
    if (!best || lead(board.metric, score, reached ?? NaN) <= LEAST_GAIN * errorAfter(board, score, end)) return [];
    reached = score;
    const isRbf = (best.parameters.kernel ?? board.study.settings.kernel.type) === 'rbf';
    return moved(board, best.parameters, isRbf ? STEPS_OF_RBF : STEPS, noiseOf(board, best));
  };
}

/**
 * A smooth or nearly linear target is best served by the plain columns, at a point far from the defaults. So long
 * strides are taken from those, judged on the first fold, for as long as another like the last would take the lead.
 */
export function stridesFrom(board: Scoreboard, defaults: Trial, end: number, noise: number): () => Point[] {
  const kindOf = ({ parameters }: Trial): string => JSON.stringify([parameters.kernel, preparationOf(parameters)]);
  const ahead = (a: Trial, b: Trial): number => lead(board.metric, a.foldScores[0], b.foldScores[0]);
  let last: Trial | undefined;
  return () => {
    const alike = board.trials.filter((trial) => kindOf(trial) === kindOf(defaults));
    const best = alike.reduce((leader, trial) => (ahead(trial, leader) > 0 ? trial : leader), defaults);
    const leader = board.rankingAfter(end).at(0) ?? best;
    if (last && !(ahead(best, last) > Math.max(0, ahead(leader, best)))) return [];
    last = best;
    return moved(board, best.parameters, STRIDES, noise);
  };
}
