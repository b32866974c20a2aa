import type { Label, ModelData, Sigmoids } from '../../model/model-data.ts';
import { sumsOf } from '../../model/sums.ts';
import { isImported } from '../../model/training.ts';
import { contestsOf, type Voting } from '../../model/voting.ts';
import { inputError } from './input-error.ts';
import { columnNotes, type Preprocessing, preprocessingOf, scalingOfSelected } from './inputs.ts';
import { decisionsOf, usesPairs } from './onnx-decisions.ts';
import { type Attribute, type Element, Graph } from './onnx-graph.ts';
import { featuresOf, splitInputs } from './onnx-inputs.ts';
import { cannotExport, type Exported, portable } from './portable.ts';

const FORMAT = 'ONNX';
/** 512 MiB of them, which are copied a few times as the file is written. */
const MOST_VALUES = 2 ** 26;
/** Of a margin's width: the default tolerance, within which training itself leaves the decision values open. */
const MOST_ERROR = 1e-3;

const floats = (values: ArrayLike<number>): Attribute => ({ floats: new Float32Array(values) });

export function exportOnnx(given: ModelData): Exported {
  const data = portable(given, FORMAT, ['linear', 'polynomial', 'rbf', 'sigmoid', 'laplacian', 'matern']);
  const steps = preprocessingOf(data, FORMAT);
  checkSize(data);
  checkPrecision(data, steps);
  const graph = new Graph();
  const decisions = decisionsOf(graph, featuresOf(graph, steps), data);
  if (data.task === 'regress') {
    const { logShift } = data;
    const values =
      logShift === undefined ? decisions : graph.apply('Sub', [graph.apply('Exp', [decisions]), graph.row([logShift])]);
    graph.output('prediction', flat(graph, values), 'double');
  } else {
    classify(graph, decisions, data);
  }
  const classes = data.task === 'classify' && { classes: JSON.stringify(data.classes) };
  const [numeric, textual] = splitInputs(steps.inputs);
  const [columns, categories] = [numeric, textual].map((inputs) => JSON.stringify(inputs.map(({ name }) => name)));
  const bytes = graph.toBytes({
    ...classes,
    ...(steps.inputs && { columns }),
    ...(textual.length > 0 && { categories }),
  });
  const notes = [
    ...columnNotes(numeric, 'The tensor "input"'),
    ...columnNotes(textual, 'The tensor "categories"'),
    textual.length > 0 && 'Spell each category as the training data mostly did. Any other spelling counts as unseen.',
    isImported(data.training) && `The file reads ${data.features} columns, up to the LIBSVM model's highest index.`,
    data.task === 'regress' && data.residuals && 'The file predicts values, and leaves out the intervals.',
    data.task === 'one-class' && data.marks && 'The file gives decision values, and leaves out the scores.',
  ];
  return { bytes, notes: notes.filter((note) => typeof note === 'string') };
}

function checkSize(data: ModelData): void {
  const { weights, bias } = data.functions;
  const classes = data.task === 'classify' ? data.classes.length : 1;
  const ofFunctions = weights?.length ?? sumsOf(data.functions).vectors.rows * (data.features + classes);
  const ofPairs = usesPairs(data) ? bias.length * (data.sigmoids ? bias.length : classes) : 0;
  if (ofFunctions + ofPairs <= MOST_VALUES) return;
  const loss = `this model's ${ofFunctions + ofPairs} numbers, zeros included, since the limit is ${MOST_VALUES}`;
  throw cannotExport(FORMAT, loss, 'Export to libsvm, or use the linear kernel');
}

function checkPrecision(data: ModelData, steps: Preprocessing): void {
  const error = inputError(data, scalingOfSelected(steps));
  if (error <= MOST_ERROR) return;
  const effect = error < Infinity ? `moves decision values by ${error.toPrecision(2)} of their scale` : 'overflows';
  const cure = 'Subtract any large offset from the columns before training, or export to libsvm';
  throw cannotExport(FORMAT, `the precision of this model's inputs: rounding them to float32 ${effect}`, cure);
}

function flat(graph: Graph, column: string): string {
  return graph.apply('Reshape', [column, graph.constant('int64', [1], [-1])]);
}

/** One class is a choice between the labels −1 and 1. */
function classify(graph: Graph, decisions: string, data: ModelData): void {
  const { classes, sigmoids, classWeights, threshold }: Omit<Voting, 'multiclass'> =
    data.task === 'classify' ? data : { classes: [-1, 1] };
  const count = classes.length;
  // Runtimes lack float64 for some of the operators from here on, where float32 is enough.
  const values = graph.cast(decisions, 'float');
  let scores = values;
  if (sigmoids) scores = usesPairs(data) ? coupled(graph, values, count, sigmoids) : shares(graph, values, sigmoids);
  else if (usesPairs(data) || count === 2) scores = votes(graph, values, count);
  const costs =
    sigmoids && classWeights ? graph.apply('Mul', [scores, graph.constant('float', [count], classWeights)]) : scores;
  const cut =
    threshold &&
    votes(graph, graph.cast(graph.apply('Sub', [decisions, graph.row([...threshold.cutoffs])]), 'float'), count);
  const winners = graph.apply('ArgMax', [cut ?? costs], { axis: { int: 1 }, keepdims: { int: 0 } });
  const element = elementOf(classes);
  graph.output('prediction', graph.apply('Gather', [graph.constant(element, [count], classes), winners]), element);
  if (sigmoids) graph.output('probabilities', scores, 'float', count);
  graph.output('decisions', decisions, 'double', data.functions.bias.length);
}

function elementOf(classes: readonly Label[]): Element {
  if (typeof classes[0] === 'number') return classes.every(Number.isSafeInteger) ? 'int64' : 'double';
  return typeof classes[0] === 'string' ? 'string' : 'bool';
}

/** Each pair's vote starts with its earlier class, and a decision value ≥ 0 moves it to the later one. */
function votes(graph: Graph, decisions: string, count: number): string {
  const pairs = contestsOf(count, 'ovo');
  const [start, moves] = [new Float32Array(count), new Float32Array(pairs.length * count)];
  for (const [pair, { negative = 0, positive }] of pairs.entries()) {
    start[negative]++;
    moves[pair * count + negative] = -1;
    moves[pair * count + positive] = 1;
  }
  const later = graph.cast(graph.apply('GreaterOrEqual', [decisions, graph.constant('float', [], [0])]), 'float');
  const constants = [graph.constant('float', [pairs.length, count], moves), graph.constant('float', [count], start)];
  return graph.apply('Gemm', [later, ...constants]);
}

/** Probabilities from one function for two classes, or from one for each class. */
function shares(graph: Graph, decisions: string, { slopes, offsets }: Sigmoids): string {
  const row = (values: Float64Array): string => {
    const ofClasses = values.length === 1 ? [-values[0], values[0]] : values;
    return graph.constant('float', [ofClasses.length], ofClasses);
  };
  const logits = graph.apply('Add', [graph.apply('Mul', [decisions, row(slopes)]), row(offsets)]);
  // Softmax of ln sigmoid(t) = −softplus(−t) divides the sigmoids by their sum, however small they all are.
  const logs = graph.apply('Neg', [graph.apply('Softplus', [graph.apply('Neg', [logits])])]);
  return graph.apply('Softmax', [logs], { axis: { int: 1 } });
}

/**
 * Only SVMClassifier couples pairwise probabilities. It gets the decision values as features, and a unit vector for
 * each pair, so that its own decision values are these, in LIBSVM's sign. The last class gets a vector of zeros:
 * onnxruntime 1.22 and 1.24 read past the vectors, and abort, when a class has none.
 */
function coupled(graph: Graph, decisions: string, count: number, { slopes, offsets }: Sigmoids): string {
  const size = slopes.length;
  const [vectors, coefficients] = [new Float32Array((size + 1) * size), new Float32Array((count - 1) * (size + 1))];
  for (const [pair, { positive }] of contestsOf(count, 'ovo').entries()) {
    vectors[pair * size + pair] = 1;
    coefficients[(positive - 1) * (size + 1) + pair] = -1;
  }
  const numbers = Array.from({ length: count }, (_, number) => number);
  const attributes = {
    kernel_type: { string: 'LINEAR' },
    kernel_params: floats([0, 0, 0]),
    classlabels_ints: { ints: numbers },
    vectors_per_class: { ints: numbers.map((number) => count - 1 - number || 1) },
    support_vectors: { floats: vectors },
    coefficients: { floats: coefficients },
    rho: { floats: new Float32Array(size) },
    prob_a: floats(slopes.map((slope) => -slope)),
    prob_b: floats(offsets),
  };
  return graph.applyMany('SVMClassifier', [decisions], attributes, ['label', 'probabilities'])[1];
}
