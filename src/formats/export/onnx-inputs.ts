// From a row's numbers and categories to its features, in ONNX's operators.
import { sumOf } from '../../core/statistics.ts';
import { type EncoderOf, type FeatureMap, type NumberScale, UNSEEN } from '../../preprocess/types.ts';
import type { Input, Preprocessing } from './inputs.ts';
import type { Graph } from './onnx-graph.ts';

/** Columns of the graph, and the feature that each is. */
interface Block {
  value: string;
  features: number[];
}

interface Segment {
  low: number;
  high: number;
  slope: number;
}

/** Beyond every scaled value, for a column without tails. */
const FAR = 1e300;

/** Categories that are numbers, such as 00615, are given as numbers. The missing one is NaN. */
function numbersOf({ categories }: EncoderOf<'category'>): number[] | undefined {
  const numbers = categories.map((category) => (category === '' ? NaN : Number(category)));
  const isExact = (number: number, at: number): boolean => categories[at] === '' || Math.fround(number) === number;
  return numbers.every(isExact) ? numbers : undefined;
}

/** Those that the file reads as numbers, and those that it reads as texts. */
export function splitInputs(inputs: Input[] = []): [numeric: Input[], textual: Input[]] {
  const isNumeric = (input: Input): boolean => 'scale' in input || numbersOf(input.category) !== undefined;
  return [inputs.filter(isNumeric), inputs.filter((input) => !isNumeric(input))];
}

/** Declares the graph's inputs, and gives rows × features in float64. */
export function featuresOf(graph: Graph, steps: Preprocessing): string {
  const all = allFeaturesOf(graph, steps);
  return steps.selected ? graph.columns(all, steps.selected) : all;
}

function allFeaturesOf(graph: Graph, { width, inputs, scaling, maps }: Preprocessing): string {
  if (!inputs) {
    const x = graph.cast(graph.input('input', 'float', width), 'double');
    return scaling
      ? graph.apply('Mul', [graph.apply('Sub', [x, graph.row(scaling.center)]), graph.row(scaling.factor)])
      : x;
  }
  const [numeric, textual] = splitInputs(inputs);
  const blocks = [
    ...(numeric.length > 0 ? blocksOf(graph, graph.input('input', 'float', numeric.length), numeric) : []),
    ...(textual.length > 0 ? blocksOf(graph, graph.input('categories', 'string', textual.length), textual) : []),
  ];
  const places = new Array<number>(width);
  for (const [place, feature] of blocks.flatMap(({ features }) => features).entries()) places[feature] = place;
  const all = graph.apply(
    'Concat',
    blocks.map(({ value }) => value),
    { axis: { int: 1 } },
  );
  const features = graph.columns(all, places);
  return maps ? mapped(graph, features, maps) : features;
}

/** A map is a sum over its segments, of each one's slope times the feature held within the segment's ends. */
function mapped(graph: Graph, x: string, maps: FeatureMap[]): string {
  const ofFeatures = maps.flatMap((map): Segment[][] => new Array(map.end - map.start).fill(segmentsOf(map)));
  // Every map keeps 0.
  let total = graph.row(
    ofFeatures.map((own) => -sumOf(own, ({ low, high, slope }) => slope * Math.min(high, Math.max(low, 0)))),
  );
  for (let at = 0; ofFeatures.some(({ length }) => at < length); at++) {
    const row = (key: keyof Segment): string => graph.row(ofFeatures.map((own) => own[at]?.[key] ?? 0));
    const held = graph.apply('Min', [graph.apply('Max', [x, row('low')]), row('high')]);
    total = graph.apply('Add', [total, graph.apply('Mul', [held, row('slope')])]);
  }
  return total;
}

function segmentsOf({ weight, curve: { knots, values } = { knots: [0, 1], values: [0, 1] } }: FeatureMap): Segment[] {
  return knots.slice(1).map((high, at) => ({
    low: at === 0 ? -FAR : knots[at],
    high: at === knots.length - 2 ? FAR : high,
    slope: (weight * (values[at + 1] - values[at])) / (high - knots[at]),
  }));
}

function blocksOf(graph: Graph, tensor: string, inputs: Input[]): Block[] {
  const numbers = inputs.flatMap((input, at) => ('scale' in input ? { ...input.scale, start: input.start, at } : []));
  const categories = inputs.flatMap((input, at) =>
    'category' in input ? oneHot(graph, tensor, at, input.category, input.start) : [],
  );
  if (numbers.length === 0) return categories;
  return [
    ...scaled(
      graph,
      graph.columns(
        tensor,
        numbers.map(({ at }) => at),
      ),
      numbers,
    ),
    ...categories,
  ];
}

/** The features that `NumberScale` describes: the scaled value, and with codes, whether it is missing. */
function scaled(graph: Graph, x: string, scales: (NumberScale & { start: number })[]): Block[] {
  const row = (of: (scale: NumberScale) => number): string => graph.row(scales.map(of));
  let missing = graph.apply('IsNaN', [x]);
  for (let at = 0; scales.some(({ missingCodes = [] }) => at < missingCodes.length); at++) {
    const codes = graph.constant(
      'float',
      [scales.length],
      scales.map(({ missingCodes }) => missingCodes?.[at] ?? NaN),
    );
    missing = graph.apply('Or', [missing, graph.apply('Equal', [x, codes])]);
  }
  const present = graph.cast(graph.apply('Where', [missing, graph.constant('float', [], [0]), x]), 'double');
  const gaps = graph.cast(missing, 'double');
  const filled = graph.apply('Add', [present, graph.apply('Mul', [gaps, row(({ fill }) => fill)])]);
  let z = graph.apply('Div', [graph.apply('Sub', [filled, row(({ center }) => center)]), row(({ spread }) => spread)]);
  if (scales.some(({ tails }) => tails)) {
    const above = graph.apply('Max', [z, row(({ tails }) => tails?.[0] ?? -FAR)]);
    const inside = graph.apply('Min', [above, row(({ tails }) => tails?.[1] ?? FAR)]);
    const beyond = graph.apply('Sub', [z, inside]);
    // Runtimes lack the logarithm in float64. It is at most a few dozen, so float32 keeps it to six places.
    const distance = graph.cast(graph.apply('Add', [graph.apply('Abs', [beyond]), graph.row([1])]), 'float');
    const growth = graph.apply('Mul', [
      graph.apply('Sign', [graph.cast(beyond, 'float')]),
      graph.apply('Log', [distance]),
    ]);
    z = graph.apply('Add', [inside, graph.cast(growth, 'double')]);
  }
  const coded = [...scales.keys()].filter((at) => scales[at].missingCodes);
  const flags =
    coded.length > 0 ? [{ value: graph.columns(gaps, coded), features: coded.map((at) => scales[at].start + 1) }] : [];
  return [{ value: z, features: scales.map(({ start }) => start) }, ...flags];
}

function oneHot(graph: Graph, tensor: string, at: number, encoder: EncoderOf<'category'>, start: number): Block[] {
  const { categories, unseen } = encoder;
  // The missing value is never a novelty, so it has a column even if training did not see it.
  const known = categories.includes('') ? categories : [...categories, ''];
  const matches = graph.cast(matchesOf(graph, tensor, at, { ...encoder, categories: known }), 'double');
  const own = { value: graph.columns(matches, [...categories.keys()]), features: categories.map((_, k) => start + k) };
  if (!unseen) return [own];
  const weights = graph.constant(
    'double',
    [known.length, 1],
    known.map(() => -UNSEEN),
  );
  const value = graph.apply('Add', [graph.apply('MatMul', [matches, weights]), graph.row([UNSEEN])]);
  return [own, { value, features: [start + categories.length] }];
}

/** Rows × categories, with 1 or true where the row has the category. */
function matchesOf(graph: Graph, tensor: string, at: number, encoder: EncoderOf<'category'>): string {
  const numbers = numbersOf(encoder);
  if (!numbers) {
    const column = graph.apply('Gather', [tensor, graph.constant('int64', [], [at])], { axis: { int: 1 } });
    return graph.apply('OneHotEncoder', [column], { cats_strings: { strings: encoder.categories }, zeros: { int: 1 } });
  }
  const column = graph.columns(tensor, [at]);
  const isEmpty = graph.constant('bool', [numbers.length], numbers.map(Number.isNaN));
  const equal = graph.apply('Equal', [column, graph.constant('float', [numbers.length], numbers)]);
  return graph.apply('Or', [equal, graph.apply('And', [graph.apply('IsNaN', [column]), isEmpty])]);
}
