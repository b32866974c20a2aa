import { checkAgainst, invalidOption, option, positiveOption, wholeOption } from '../../core/options.ts';
import { sum } from '../../core/statistics.ts';
import { isList } from '../../data/inputs.ts';
import { KERNEL_PARAMETERS } from '../../train/kernel-option.ts';
import type { AnyOptions, KernelOption } from '../../train/options.ts';
import type { Settings } from '../../train/settings.ts';
import { type Numbers, PARAMETERS, type Parameter, type Point, type Trial } from '../results.ts';

/** The values to try for each parameter, in all their combinations. */
export type Grid = Partial<Record<Parameter, ArrayLike<number>>>;

const MAX_POINTS = 10_000;

/**
 * Values from `first` to `last` in equal ratios: `count` of them, or by default one for each factor of ten.
 *
 * @example
 * logRange(0.1, 1000); // [0.1, 1, 10, 100, 1000]
 */
export function logRange(first: number, last: number, count?: number): number[] {
  const checks = { first: positiveOption(), last: positiveOption(), count: wholeOption(2, MAX_POINTS) };
  checkAgainst(checks, { first: first ?? null, last: last ?? null, count }, 'logRange');
  if (first === last) return [first];
  const decades = Math.log10(last) - Math.log10(first);
  const length = count ?? Math.max(2, Math.round(Math.abs(decades)) + 1);
  return Array.from({ length }, (_, k) => Number((first * 10 ** ((decades * k) / (length - 1))).toPrecision(13)));
}

/** 2^first, 2^(first + 2) … 2^last. */
export function powersOfTwo(first: number, last: number): number[] {
  return Array.from({ length: (last - first) / 2 + 1 }, (_, k) => 2 ** (first + 2 * k));
}

/** Whether the model has this parameter, and the user has left it to the search. */
export function isFree(parameter: Parameter, settings: Settings): boolean {
  const { kernel, formulation } = settings;
  return !isGiven(parameter, settings) && (parameter in formulation || parameter in KERNEL_PARAMETERS[kernel.type]);
}

function isGiven(parameter: Parameter, settings: Settings): boolean {
  const { sigma, ...given } = { ...settings, ...settings.kernel } as Numbers & { sigma?: number };
  return (given[parameter] ?? (parameter === 'gamma' ? sigma : undefined)) !== undefined;
}

export function nothingToSearch(): Error {
  return invalidOption('There is nothing to search: every parameter is given. Leave one out, or give a grid.');
}

/** The points of a grid, or of the one that LIBSVM's grid.py tries. */
export function pointsOfGrid(grid: Grid | 'libsvm', settings: Settings): Point[] {
  if (grid === 'libsvm') {
    const gamma = isFree('gamma', settings) ? powersOfTwo(-15, 3) : undefined;
    return pointsOfGrid({ gamma, cost: isFree('cost', settings) ? powersOfTwo(-5, 15) : undefined }, settings);
  }
  const isValues = (values: unknown) =>
    isList(values) && values.length > 0 && Array.from(values).every((value) => typeof value === 'number');
  checkAgainst(
    Object.fromEntries(PARAMETERS.map((name) => [name, option('a list of numbers', isValues)])),
    grid,
    'a grid',
  );
  const names = PARAMETERS.filter((name) => grid[name]);
  const given = names.find((name) => isGiven(name, settings));
  if (given) throw invalidOption(`${given} is both an option and in the grid. Give it in one place.`);
  if (names.length === 0) throw nothingToSearch();
  const count = names.reduce((product, name) => product * (grid[name]?.length ?? 1), 1);
  if (count > MAX_POINTS)
    throw invalidOption(`The grid has ${count} points, and the limit is ${MAX_POINTS}. Use fewer values.`);
  return combinations(grid);
}

export function combinations(grid: Grid): Point[] {
  let points: Point[] = [{}];
  for (const name of PARAMETERS) {
    const values = [...new Set(Array.from(grid[name] ?? []))];
    if (values.length > 0) points = points.flatMap((point) => values.map((value) => ({ ...point, [name]: value })));
  }
  return points;
}

/** Orders points by these parameters, each rising. */
export function byParameters(names: readonly Parameter[]): (a: Point, b: Point) => number {
  return (a, b) => {
    const name = names.find((name) => a[name] !== b[name]);
    return name ? (a[name] ?? 0) - (b[name] ?? 0) : 0;
  };
}

/** In factors of e, over the parameters that both points have. */
export function distance(a: Point, b: Point): number {
  return sum(PARAMETERS.map((name) => Math.abs(Math.log(Number(a[name]) / Number(b[name]))) || 0));
}

export function nearestFirst(trials: Trial[], centre: Point): Trial[] {
  return trials.toSorted((a, b) => distance(a.parameters, centre) - distance(b.parameters, centre));
}

/** The options of training at one point. */
export function optionsAt(
  options: AnyOptions,
  kernel: KernelOption,
  { kernel: type, smoothness, gamma, degree, coef0, ...others }: Point,
): AnyOptions {
  const ofKernel = Object.entries({ type, smoothness, gamma, degree, coef0 }).filter(
    ([, value]) => value !== undefined,
  );
  return { ...options, ...others, kernel: { ...kernel, ...Object.fromEntries(ofKernel) } };
}
