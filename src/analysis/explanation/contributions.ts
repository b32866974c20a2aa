import type { Random } from '../../core/random.ts';
import { sum } from '../../core/statistics.ts';
import { type Features, rowCount, selectRows } from '../../data/features.ts';
import type { PredictOptions } from '../../model/model.ts';
import type { ModelData } from '../../model/model-data.ts';
import { classProbabilities, contestsOf } from '../../model/voting.ts';
import type { AnyModel } from '../evaluate.ts';
import { predictionOf, readOutputs } from '../metrics/outputs.ts';
import type { Contributions } from '../results.ts';
import { blendRows, columnsInUse, columnsOf } from './columns.ts';

const BLENDS_AT_ONCE = 500;

/** The quantity to share out, and how to get it for each row from the decision values. */
function measureOf(data: ModelData, chosen: number): [Contributions['quantity'], (values: Float64Array) => number[]] {
  if (data.task === 'regress') return ['target', (values) => Array.from(values)];
  if (data.task === 'classify' && data.sigmoids) {
    const isChosen = (_: number, at: number): boolean => at % data.classes.length === chosen;
    return ['probability', (values) => Array.from(classProbabilities(data, values).filter(isChosen))];
  }
  // The mean of the decision functions that the class takes part in, each turned in its favour.
  const contests = data.task === 'classify' ? contestsOf(data.classes.length, data.multiclass) : contestsOf(2, 'ovo');
  const signs = contests.map(({ negative, positive }) => Number(positive === chosen) - Number(negative === chosen));
  const count = sum(signs.map(Math.abs));
  const favour = (values: Float64Array, row: number): number =>
    sum(signs.map((sign, f) => sign * values[row * signs.length + f])) / count;
  return [
    'decision',
    (values) => Array.from({ length: values.length / signs.length }, (_, row) => favour(values, row)),
  ];
}

/**
 * Shapley values of the first row of x against the others, by sampling (Štrumbelj and Kononenko). From each other row,
 * the columns turn into the first row's one by one, in a random order and in its reverse; each is credited with the
 * change that it makes. The credits of a walk add up to the whole difference, so the contributions do too.
 */
export async function findContributions(
  model: AnyModel,
  x: Features,
  random: Random,
  { onProgress, ...running }: PredictOptions,
): Promise<Omit<Contributions, 'row'>> {
  const columns = columnsOf(model.data, x);
  const decisions = await model.decideEncoded(selectRows(x, [0]), running);
  const outputs = readOutputs(model.data, decisions);
  const [quantity, measure] = measureOf(model.data, outputs.predicted[0]);

  const walk = async (own: number, order: number[]): Promise<number[]> => {
    const turns = new Map(order.map((column, turn) => [column, turn]));
    const blends = Array.from({ length: order.length + 1 }, (_, step) => {
      return {
        own,
        donor: 0,
        isDonated: (feature: number) => (turns.get(columns.ofFeature(feature)) as number) < step,
      };
    });
    const path: number[] = [];
    while (blends.length > 0)
      path.push(...measure(await model.decideEncoded(blendRows(x, blends.splice(0, BLENDS_AT_ONCE)), running)));
    return path;
  };

  const others = rowCount(x) - 1;
  const credits = new Map<number, number>();
  let base = 0;
  for (let other = 1; other <= others; other++) {
    const shuffled = random.shuffle(columnsInUse(x, columns, [0, other]));
    for (const order of [shuffled, shuffled.toReversed()]) {
      const path = await walk(other, order);
      base += path[0] / (2 * others);
      for (const [turn, column] of order.entries()) {
        credits.set(column, (credits.get(column) ?? 0) + (path[turn + 1] - path[turn]) / (2 * others));
      }
    }
    onProgress?.({ fraction: other / others });
  }
  const shares = Array.from(credits, ([column, contribution]) => ({ column: columns.nameOf(column), contribution }));
  shares.sort((a, b) => Math.abs(b.contribution) - Math.abs(a.contribution));
  return { prediction: predictionOf(outputs, 0), quantity, value: measure(decisions)[0], base, columns: shares };
}
