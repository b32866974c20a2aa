import { extent, sumOf } from '../core/statistics.ts';
import { percent, significant, some } from '../core/wording.ts';
import { isTexts } from '../data/features.ts';
import { quote } from '../data/messages.ts';
import { featureNames, firstIndexOf } from '../preprocess/summary.ts';
import type { FitResult, Stop } from '../solvers/job.ts';
import { givenClassWeights } from './class-weights.ts';
import { sidesOf } from './classes.ts';
import type { Plan } from './plan.ts';
import type { Prepared } from './prepare.ts';
import type { Settings } from './settings.ts';
import { sampleSpreads } from './spreads.ts';

const SPREAD_RATIO = 100;
/** Wider data is counts of words or the like, whose columns share one unit. */
const MOST_COLUMNS_TO_COMPARE = 10_000;
const NEARLY_ALL = 0.95;
const WEAK_CORRELATION = 0.3;
/** At a large enough cost, these kernels separate any distinct rows. */
const FITS_ANYTHING = ['rbf', 'laplacian', 'matern'];
const NO_LINE = 'The linear kernel finds no direction that separates the classes. Use the rbf kernel.';

/** What is wrong with the model or with what it was given, each with its cure. */
export function findWarnings(prepared: Prepared, settings: Settings, plan: Plan, fits: FitResult[]): string[] {
  return [
    ...notConverged(settings, fits),
    unequalSpreads(prepared, settings),
    unusedClassWeights(prepared, settings),
    allAtBound(prepared, settings, plan, fits),
    noWeightLeft(settings, fits) ?? noBetterThanMajority(settings, plan, fits),
  ].filter((warning) => warning !== undefined);
}

function notConverged(settings: Settings, fits: FitResult[]): string[] {
  const stops = new Set(fits.map((fit) => fit.stop));
  stops.delete('converged');
  return Array.from(stops, (stop) => {
    const stopped = fits.filter((fit) => fit.stop === stop);
    const where = fits.length > 1 ? ` for ${stopped.length} of ${fits.length} decision functions` : '';
    return `Training did not converge${where}: ${causeAndCure(stop, settings)}`;
  });
}

function causeAndCure(stop: Stop, settings: Settings): string {
  const { solver, formulation, tolerance, maxPasses, maxIterations, learningRate } = settings;
  const easier = `scale the columns or ${'cost' in formulation ? 'lower the cost' : 'raise nu'}`;
  if (stop === 'time-limit') return `time ran out. Raise the time limit, or ${easier}.`;
  if (stop === 'oscillating') {
    return `the loss oscillates, because the learning rate ${learningRate} is too large. Lower it, or leave it out.`;
  }
  if (stop === 'precision') {
    return `rounding errors are larger than the tolerance ${tolerance}. Raise the tolerance, or ${easier}.`;
  }
  if (maxPasses !== undefined) return `it reached the limit of ${maxPasses} passes. Raise that limit, or leave it out.`;
  const limit = `it reached the limit ${maxIterations === undefined ? 'on' : `of ${maxIterations}`} iterations`;
  if (solver.type !== 'gradient-descent') return `${limit}. Raise that limit, or ${easier}.`;
  return `${limit}. Raise that limit, or leave the ${learningRate === undefined ? 'solver' : 'learning rate'} out.`;
}

function unequalSpreads({ x, encoder }: Prepared, { kernel, scale = 'auto' }: Settings): string | undefined {
  if (isTexts(x) || kernel.type === 'precomputed' || kernel.type === 'custom') return undefined;
  const isScaled = scale === 'auto' ? encoder?.kind === 'table' : scale !== 'none';
  if (isScaled || x.columns > MOST_COLUMNS_TO_COMPARE) return undefined;
  const spreads = sampleSpreads(x);
  const [narrowest, widest] = extent(spreads.filter((spread) => spread > 0));
  if (widest <= SPREAD_RATIO * narrowest) return undefined;
  const names = featureNames(encoder);
  const first = firstIndexOf(encoder);
  const name = (picks: (spread: number) => boolean): string => {
    const columns = [...spreads.keys()].filter((column) => picks(spreads[column]));
    const labels = columns.map((column) => (names.length > 0 ? quote(names[column]) : column + first));
    return `column${columns.length > 1 ? 's' : ''} ${some(labels, 5)}`;
  };
  const wide = name((spread) => spread > SPREAD_RATIO * narrowest);
  const narrow = name((spread) => spread > 0 && spread < widest / SPREAD_RATIO);
  return (
    `The columns' spreads differ ${significant(widest / narrowest, 3)}-fold, so ${wide} will drown out ${narrow}. ` +
    'They need scaling: set scale to standard.'
  );
}

function unusedClassWeights({ classes }: Prepared, settings: Settings): string | undefined {
  const unused = givenClassWeights(settings, classes).filter(({ at, weight }) => weight > 0 && at < 0);
  if (unused.length === 0) return undefined;
  const labels = unused.map(({ key }) => quote(key)).join(', ');
  const known = some(classes.map(quote));
  return `A class weight was given for ${labels}, which no row has. Spell it as one of the classes: ${known}.`;
}

function allAtBound(
  prepared: Prepared,
  { formulation, kernel }: Settings,
  plan: Plan,
  fits: FitResult[],
): string | undefined {
  if (formulation.type !== 'c-svc' && formulation.type !== 'epsilon-svr') return undefined;
  const rows = sumOf(plan.tasks, (task) => (task.rows ?? prepared.y).length * task.fits.length);
  const share = sumOf(fits, (fit) => fit.support?.bounded ?? 0) / rows;
  if (share < NEARLY_ALL) return undefined;
  const fault = `Almost every coefficient (${percent(share)}) is at the bound C = ${formulation.cost}, so the model can barely follow the data.`;
  if (formulation.type === 'epsilon-svr') return `${fault} Scale the target, or raise the cost.`;
  if (findsNoDirection(prepared, formulation.cost, fits)) return `${fault} ${NO_LINE}`;
  return `${fault} Raise the cost${FITS_ANYTHING.includes(kernel.type) ? '' : ', or if it is large already, use the rbf kernel'}.`;
}

/**
 * Whether a linear model has found nothing that a larger cost could enlarge. With every coefficient at C, a weight is
 * C Σ y x, which is C × rows × the column's spread × its correlation with the class.
 */
function findsNoDirection({ x }: Prepared, cost: number, fits: FitResult[]): boolean {
  if (isTexts(x) || fits.some(({ weights, support }) => !weights || !support)) return false;
  const spreads = sampleSpreads(x);
  return fits.every(({ weights = [], support }) => {
    const rows = support?.count ?? 0;
    const chance = Math.min(WEAK_CORRELATION, 3 / Math.sqrt(rows));
    return spreads.every((spread, column) => Math.abs(weights[column]) <= chance * cost * rows * spread + 1e-12);
  });
}

function noWeightLeft({ penalty, cost = 1 }: Settings, fits: FitResult[]): string | undefined {
  if (penalty !== 'l1' || fits.some(({ weights, stop }) => stop !== 'converged' || !weights || weights.some(Boolean)))
    return undefined;
  return `At the cost ${cost}, the penalty l1 leaves every weight at 0, so all rows get one prediction. Raise the cost.`;
}

function noBetterThanMajority({ kernel }: Settings, { contests, totals }: Plan, fits: FitResult[]): string | undefined {
  if (contests.length === 0 || fits.some((fit) => fit.accuracy === undefined || fit.stop !== 'converged'))
    return undefined;
  const accuracy = sumOf(fits, (fit) => fit.accuracy as number) / fits.length;
  const sides = contests.map((contest) => sidesOf(contest, totals));
  const majority = sumOf(sides, ([a, b]) => Math.max(a, b) / (a + b)) / fits.length;
  if (accuracy > majority + 1e-9) return undefined;
  const what = fits.length > 1 ? 'Mean training accuracy of the decision functions' : 'Training accuracy';
  const relation = accuracy < majority - 1e-9 ? 'below' : 'no better than';
  const cure =
    kernel.type === 'sigmoid'
      ? 'The sigmoid kernel is not positive definite: scale the columns, or use rbf.'
      : 'Scale the columns, raise the cost, balance the class weights, or try another kernel.';
  return `${what} (${percent(accuracy)}) is ${relation} the majority class's rate (${percent(majority)}). ${cure}`;
}
