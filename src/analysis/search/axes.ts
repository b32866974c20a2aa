import { isTexts } from '../../data/features.ts';
import { kernelFor } from '../../train/prepare.ts';
import type { Parameter, Point } from '../results.ts';
import { deviation } from '../statistics.ts';
import type { Study } from '../validation/study.ts';
import { isFree, powersOfTwo } from './grid.ts';

/** The values that the default search may give one parameter. */
export interface Axis {
  name: Parameter;
  /** Rising. */
  values: number[];
  /** Those that it tries first. */
  opening: number[];
}

/** Costs and gammas are odd powers of two, as in LIBSVM's grid, so that the two searches can be read side by side. */
function powersAround(name: Parameter, centre: number, steps: [number, number], opening: [number, number]): Axis {
  const exponent = 2 * Math.round((Math.log2(centre) - 1) / 2) + 1;
  const powers = ([down, up]: [number, number]) => powersOfTwo(exponent + 2 * down, exponent + 2 * up);
  return { name, values: powers(steps), opening: powers(opening) };
}

/** The parameters that training would use if it were told nothing more. */
export function defaultPoint({ whole, settings }: Study): Point {
  return { ...settings.formulation, ...kernelFor(whole, settings.kernel) } as Point;
}

/** An axis for each free parameter, centred on the data's own scale. */
export function axesFor(study: Study): Axis[] {
  const { whole, settings } = study;
  // A regression's coefficients and its tube are in the target's units.
  const target = (settings.task === 'regress' && deviation(Array.from(whole.y))) || 1;
  const { gamma = 1 } = isTexts(whole.x) ? {} : (kernelFor(whole, { type: 'rbf' }) as Point);
  // The linear kernel's values grow as 1 / gamma, where the others' stay near 1.
  const cost = 2 * target * (settings.kernel.type === 'linear' ? gamma : 1);
  const tubes = [0.01, 0.03, 0.1, 0.3].map((share) => Number((share * target).toPrecision(1)));
  const axes: Axis[] = [
    powersAround('gamma', gamma, [-7, 5], [-2, 1]),
    powersAround('cost', cost, [-4, 7], [-1, 2]),
    { name: 'epsilon', values: tubes, opening: [tubes[2]] },
    { name: 'nu', values: [0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.35, 0.5], opening: [0.02, 0.05, 0.1, 0.2] },
  ];
  return axes.filter(({ name }) => isFree(name, settings));
}
