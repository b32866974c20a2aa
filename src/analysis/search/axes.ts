import { deviation } from '../../core/statistics.ts';
import { isTexts, type Matrix } from '../../data/features.ts';
import { kernelFor } from '../../train/prepare.ts';
import type { Parameter, Point } from '../results.ts';
import type { Study } from '../validation/study.ts';
import { combinations, distance, isFree, powersOfTwo } from './grid.ts';

/** The values that the default search may give one parameter. */
export interface Axis {
  name: Parameter;
  /** Rising. */
  values: number[];
  /** The positions of those that it tries first. */
  opening: number[];
}

/** Steps of four from the centre, on odd powers of two as in LIBSVM's grid, so that the two can be read side by side. */
function powersAround(name: Parameter, centre: number, [down, up]: [number, number], opening: number[]): Axis {
  const exponent = 2 * Math.round((Math.log2(centre) - 1) / 2) + 1;
  return {
    name,
    values: powersOfTwo(exponent + 2 * down, exponent + 2 * up),
    opening: opening.map((step) => step - down),
  };
}

/** The parameters that training would use if it were told nothing more. */
export function defaultPoint({ whole, settings }: Study): Point {
  return { ...settings.formulation, ...kernelFor(whole, settings.kernel) } as Point;
}

export function defaultsOn(study: Study, axes: Pick<Axis, 'name'>[]): Point {
  const defaults = defaultPoint(study);
  return Object.fromEntries(axes.map(({ name }) => [name, defaults[name]]));
}

/** An axis for each free parameter, centred on the data's own scale. */
export function axesFor({ whole, settings }: Study): Axis[] {
  // A regression's coefficients and its tube are in the target's units.
  const target = (settings.task === 'regress' && deviation(Array.from(whole.y))) || 1;
  const { gamma = 1 } = isTexts(whole.x) ? {} : (kernelFor(whole, { type: 'rbf' }) as Point);
  // The linear kernel's values grow as 1 / gamma, where the others' stay near 1.
  const usual = 2 * target * (settings.kernel.type === 'linear' ? gamma : 1);
  // Under the L1 penalty a weight leaves 0 when its pull is 1, and noise pulls with about cost × target × spread × √rows.
  const cost =
    settings.penalty === 'l1' ? Math.sqrt((gamma * (whole.x as Matrix).columns) / whole.y.length) / target : usual;
  const tubes = [0.01, 0.03, 0.1, 0.3].map((share) => Number((share * target).toPrecision(1)));
  const axes: Axis[] = [
    powersAround('gamma', gamma, [-7, 5], [-5, -4, -3, -2, -1, 0, 1]),
    powersAround('cost', cost, [-4, 7], [0, 1]),
    { name: 'epsilon', values: tubes, opening: [2] },
    { name: 'nu', values: [0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.35, 0.5], opening: [2, 4] },
  ];
  // With coef0 at 0, a polynomial has only its highest power, and its gamma does no more than the cost does.
  if (settings.kernel.type === 'polynomial') axes.push({ name: 'coef0', values: [0, 1], opening: [1] });
  return axes.filter(({ name }) => isFree(name, settings));
}

/**
 * For a small gamma, models with the same cost × gamma are nearly alike (Keerthi and Lin, 2003), so the good points lie
 * along a diagonal. The opening follows it: the cost goes up a step for each step that gamma is below its centre.
 */
export function openingPoints(axes: Axis[]): Point[] {
  const centre = axes.find(({ name }) => name === 'gamma')?.opening.at(-2) ?? 0;
  const opening = combinations(Object.fromEntries(axes.map(({ name, opening }) => [name, opening])));
  return opening.flatMap((place) => moved(axes, place, { cost: Math.max(0, centre - (place.gamma ?? 0)) }));
}

/** The steps along gamma, cost and that diagonal that let a model bend more, which is what more rows call for. */
export const UPWARD: Point[] = [{ gamma: 1, cost: -1 }, { gamma: 1 }, { cost: 1 }, { nu: -1 }];
export const EVERY_WAY: Point[] = [...UPWARD, { gamma: -1, cost: 1 }, { gamma: -1 }, { cost: -1 }, { nu: 1 }];

/** The nearest point on the axes, and those a move from it. */
export function neighbours(point: Point, axes: Axis[], moves: Point[]): Point[] {
  const nearest = axes.map(({ name, values }) => {
    const distances = values.map((value) => distance({ [name]: value }, point));
    return [name, distances.indexOf(Math.min(...distances))];
  });
  return [{}, ...moves].flatMap((move) => moved(axes, Object.fromEntries(nearest), move));
}

/** Epsilon hardly moves the best cost and gamma, so it is tried at the best point alone. */
export function otherTubes(point: Point, axes: Axis[]): Point[] {
  return axes.find(({ name }) => name === 'epsilon')?.values.map((epsilon) => ({ ...point, epsilon })) ?? [];
}

/** The point at a position on each axis plus a move, or none if that is off an axis. */
function moved(axes: Axis[], place: Point, move: Point): Point[] {
  const entries = axes.map(({ name, values }) => [name, values[(place[name] ?? 0) + (move[name] ?? 0)]]);
  return entries.some(([, value]) => value === undefined) ? [] : [Object.fromEntries(entries)];
}
