// Learns how much each column matters, and where along it. A small model is fitted first. Each column is then stretched
// by the root mean square of that model's slope along it: the diagonal form of the recursive feature machine
// (Radhakrishnan, Beaglehole, Pandit and Belkin, 2024). For a number this is done between each two quantiles.
import { invalidOption } from '../core/options.ts';
import { Random } from '../core/random.ts';
import { deviation, sum, sumOf } from '../core/statistics.ts';
import { runSteps, type Steps } from '../core/steps.ts';
import { type Matrix, selectRows, sequence } from '../data/features.ts';
import { shuffledGroups } from '../data/sampling.ts';
import { pick } from '../data/table.ts';
import { mapFeatures, segmentOf } from '../preprocess/feature-maps.ts';
import { featureOf, throughOrigin } from '../preprocess/fit-maps.ts';
import { evenSample } from '../preprocess/profile.ts';
import type { FeatureMap, TableEncoder } from '../preprocess/types.ts';
import type { Coefficients, RunOptions } from '../solvers/job.ts';
import { defaultRunner } from '../solvers/runner.ts';
import { planTasks } from './plan.ts';
import { type Prepared, rowsWithWeight, withFirstMaps, withMaps } from './prepare.ts';
import { checkOptions, type Settings } from './settings.ts';
import { visitSlopes } from './slopes.ts';
import { featureVariances } from './spreads.ts';

/** The first model's rows, and its length scale in distances between rows. The result hardly depends on any of these. */
const PILOT = { leastRows: 1200, share: 1 / 8, mostRows: 4000, leastOfAClass: 10, width: 3, cost: 5 };
/** Slopes are measured at this many rows, or at fewer if that would take over `products` multiplications. */
const PROBES = { most: 200, least: 40, products: 2e7 };
/** A stretch between two quantiles is drawn towards its column's slope, which counts as this many rows. */
const PRIOR_ROWS = 10;

/** The prepared rows after some more rounds. */
export async function reweight(
  given: Prepared,
  settings: Settings,
  rounds: number,
  run: RunOptions,
): Promise<Prepared> {
  if (rounds > 0 && given.encoder?.kind !== 'table')
    throw invalidOption('reweight needs the columns of a table, and a numeric kernel.');
  const control = { signal: run.signal };
  let prepared = given;
  for (let round = 0; round < rounds && prepared.classes.length !== 1; round++) {
    prepared = await runSteps(withFirstMaps(prepared, 0), control);
    const pilot = pilotRows(prepared, settings.seed);
    const variances = featureVariances(pilot.x as Matrix);
    const gamma = 1 / (2 * sum(variances) * PILOT.width ** 2);
    if (!Number.isFinite(gamma)) break;
    const functions = await fitPilot(pilot, settings, gamma, run);
    const maps = await runSteps(learnMaps(pilot, functions, gamma, variances), control);
    prepared = await runSteps(withMaps(prepared, maps), control);
  }
  return prepared;
}

/** A sample with every class in it. Its target has the deviation 1, and its weights the mean 1. */
function pilotRows(prepared: Prepared, seed: number): Prepared {
  const { x, unmapped, y, weights, classes } = prepared;
  const all = rowsWithWeight(weights, y.length);
  const share = Math.min(PILOT.mostRows, Math.max(PILOT.leastRows, PILOT.share * all.length)) / all.length;
  const groups = shuffledGroups(classes.length > 0 ? pick(y, all) : new Uint8Array(all.length), new Random(seed));
  const chosen = groups.flatMap((group) => group.slice(0, Math.max(PILOT.leastOfAClass, share * group.length)));
  const rows = pick(all, chosen);
  const own = { y: pick(y, rows), weights: weights && pick(weights, rows) };
  const unit = (classes.length === 0 && deviation(own.y)) || 1;
  const usual = own.weights ? sum(own.weights) / rows.length : 1;
  return {
    ...prepared,
    x: selectRows(x, rows),
    unmapped: selectRows(unmapped as Matrix, rows),
    y: own.y.map((value) => value / unit),
    weights: own.weights?.map((weight) => weight / usual),
  };
}

async function fitPilot(
  pilot: Prepared,
  settings: Settings,
  gamma: number,
  { signal, threads, device, memory }: RunOptions,
): Promise<Coefficients[]> {
  const { task, classWeights, runner = defaultRunner } = settings;
  // One against the rest has a function for each class, and not for each pair, to take the slopes of.
  const multiclass = pilot.classes.length > 2 ? 'ovr' : undefined;
  const own = checkOptions(task, {
    kernel: { type: 'matern', smoothness: 0.5, gamma },
    cost: PILOT.cost,
    classWeights,
    multiclass,
  });
  const { x, y, weights } = pilot;
  const results = await runner(
    { x, y, weights, tasks: planTasks(pilot, own).tasks },
    { signal, threads, device, memory },
  );
  return results.flat().map(({ coefficients }) => coefficients as Coefficients);
}

/** Squared slopes, summed over the probes: for each map, and for each segment of its curve. */
interface Sums {
  all: number;
  ofSegments: Float64Array;
  probesOfSegments: Float64Array;
}

function* learnMaps(
  pilot: Prepared,
  functions: Coefficients[],
  gamma: number,
  variances: Float64Array,
): Steps<FeatureMap[]> {
  const [x, unmapped] = [pilot.x as Matrix, pilot.unmapped as Matrix];
  const maps = (pilot.encoder as TableEncoder).maps as FeatureMap[];
  const productsOfProbe =
    (sumOf(functions, ({ rows }) => rows.length) * x.values.length) / x.rows + functions.length * x.columns;
  const probes = evenSample(
    sequence(x.rows),
    Math.max(PROBES.least, Math.min(PROBES.most, PROBES.products / productsOfProbe)),
  );
  const cells = maps.map(({ start, curve }) => curve && featureOf(unmapped, start));
  const sums = maps.map(({ curve }): Sums => {
    const segments = curve?.knots.length ?? 0;
    return { all: 0, ofSegments: new Float64Array(segments), probesOfSegments: new Float64Array(segments) };
  });
  const totals = maps.map(({ start, end }) => sum(variances.subarray(start, end)));
  yield* visitSlopes(x, functions, gamma, probes, (probe, squares) => {
    for (const [at, { start, end, curve }] of maps.entries()) {
      // A rare category's slope counts as little as the category varies.
      let square = 0;
      for (let feature = start; feature < end; feature++)
        square += (squares[feature] * variances[feature]) / totals[at] || 0;
      sums[at].all += square / probes.length;
      if (!curve) continue;
      const segment = segmentOf(curve, cells[at]?.[probe] as number);
      sums[at].ofSegments[segment] += square;
      sums[at].probesOfSegments[segment]++;
    }
  });
  const stretched = maps.map((map, at) => stretch(map, sums[at]));
  // The rows stay as far apart as they were, so that gamma keeps its meaning.
  const after = yield* mapFeatures({ ...unmapped, values: unmapped.values.slice() }, stretched);
  const factor = Math.sqrt(sum(variances) / sum(featureVariances(after)));
  return Number.isFinite(factor) ? stretched.map((map) => ({ ...map, weight: factor * map.weight })) : maps;
}

/** The weight takes the slope over the whole column, and each segment of the curve how its own differs from that. */
function stretch(map: FeatureMap, { all, ofSegments, probesOfSegments }: Sums): FeatureMap {
  const { curve } = map;
  const weight = map.weight * Math.sqrt(all);
  if (!curve || all === 0) return { ...map, weight };
  const values = [0];
  for (let k = 1; k < curve.knots.length; k++) {
    const factor = Math.sqrt((ofSegments[k - 1] / all + PRIOR_ROWS) / (probesOfSegments[k - 1] + PRIOR_ROWS));
    values[k] = values[k - 1] + factor * (curve.values[k] - curve.values[k - 1]);
  }
  return { ...map, weight, curve: throughOrigin({ knots: curve.knots, values }) };
}
