import { denseRow, type Matrix } from '../../data/features.ts';
import type { Kernel } from '../../kernels/kernel.ts';
import type { ClassifierData, Label, ModelData, Sigmoids } from '../../model/model-data.ts';
import { float32Error } from './float32-error.ts';
import type { Exported } from './index.ts';
import { type Attribute, ELEMENT, type Element, Graph } from './onnx-graph.ts';
import { pairLayout, sumsOf, termsOf } from './pair-layout.ts';
import { cannotExport, columnNotes, type Preprocessing, portable, preprocessingOf } from './portable.ts';

const FORMAT = 'ONNX';
const KERNEL_NAMES = { linear: 'LINEAR', polynomial: 'POLY', rbf: 'RBF', sigmoid: 'SIGMOID' } as const;
type OnnxKernel = keyof typeof KERNEL_NAMES;

/** A file holds 2 GiB at most, and is copied a few times as it is written. */
const MOST_VALUES = 2 ** 27;
/** Of a margin's width: the default tolerance, within which training itself leaves the decision values open. */
const MOST_ERROR = 1e-3;

const floats = (values: ArrayLike<number>): Attribute => ({ floats: new Float32Array(values) });

export function exportOnnx(given: ModelData): Exported {
  const data = portable(given, FORMAT, Object.keys(KERNEL_NAMES) as OnnxKernel[]);
  const steps = preprocessingOf(data, FORMAT);
  checkFits(data, steps);
  const graph = new Graph();
  const x = preprocess(graph, graph.input('input', data.features), steps);
  if (data.task === 'regress') graph.output('prediction', flat(graph, decide(graph, x, data)), 'float');
  else if (data.task === 'one-class') choose(graph, decide(graph, x, data), [-1, 1]);
  else if (data.multiclass === 'ovo' && data.classes.length > 2) classifyByPairs(graph, x, data);
  else classify(graph, x, data);

  const notes = columnNotes(steps);
  if (data.task === 'regress' && data.residuals) notes.push('The file predicts values, and leaves out the intervals.');
  if (data.task === 'one-class' && data.marks) notes.push('The file gives decision values, and leaves out the scores.');
  const classes = data.task === 'classify' && { classes: JSON.stringify(data.classes) };
  return { bytes: graph.toBytes({ ...classes, ...(steps.names && { columns: JSON.stringify(steps.names) }) }), notes };
}

function checkFits(data: ModelData, { scaling }: Preprocessing): void {
  const { vectors, coefficients } = sumsOf(data.functions);
  const stored = data.task === 'classify' && data.multiclass === 'ovr' ? coefficients.values.length : vectors.rows;
  if (!data.functions.weights && stored * data.features > MOST_VALUES) {
    const loss = `${stored} support vectors of ${data.features} features, since it stores every zero`;
    throw cannotExport(FORMAT, loss, 'Export to libsvm, or use the linear kernel');
  }
  const error = float32Error(data, scaling);
  if (error <= MOST_ERROR) return;
  const effect = Number.isFinite(error)
    ? `moves decision values by ${error.toPrecision(2)} of their scale`
    : 'overflows';
  const cure = 'Subtract any large offset from the columns, scale them, lower the cost, or export to libsvm';
  throw cannotExport(FORMAT, `this model's precision: its operators use float32, which ${effect}`, cure);
}

function preprocess(graph: Graph, input: string, { fill, scaling }: Preprocessing): string {
  let x = input;
  if (fill)
    x = graph.apply('Imputer', [x], { imputed_value_floats: floats(fill), replaced_value_float: { float: NaN } });
  return scaling ? graph.apply('Scaler', [x], { offset: floats(scaling.center), scale: floats(scaling.factor) }) : x;
}

function flat(graph: Graph, column: string): string {
  return graph.apply('Reshape', [column, graph.constant('int64', [1], [-1])]);
}

function kernelAttributes(kernel: Kernel, vectors: Matrix, rows: number[]): Record<string, Attribute> {
  const { gamma = 0, coef0 = 0, degree = 0 } = kernel as Partial<Extract<Kernel, { type: 'polynomial' }>>;
  const values = new Float32Array(rows.length * vectors.columns);
  for (const [at, row] of rows.entries()) values.set(denseRow(vectors, row), at * vectors.columns);
  return {
    kernel_type: { string: KERNEL_NAMES[kernel.type as OnnxKernel] },
    kernel_params: floats([gamma, coef0, degree]),
    support_vectors: { floats: values },
  };
}

/** Rows × functions of decision values, each function on its own. */
function decide(graph: Graph, x: string, { functions, features }: ModelData): string {
  const { kernel, bias, weights } = functions;
  const { vectors, coefficients } = sumsOf(functions);
  // The SVM operators take no empty list, and a constant function has no vectors.
  if (weights || coefficients.values.length === 0) {
    const matrix = graph.constant(
      'float',
      [bias.length, features],
      weights ?? new Float32Array(bias.length * features),
    );
    return graph.apply('Gemm', [x, matrix, graph.constant('float', [bias.length], bias)], { transB: { int: 1 } });
  }
  const columns = Array.from(bias, (added, f) => {
    const terms = termsOf(coefficients, f);
    return graph.apply('SVMRegressor', [x], {
      ...kernelAttributes(
        kernel,
        vectors,
        terms.map(([vector]) => vector),
      ),
      coefficients: floats(terms.map(([, value]) => value)),
      n_supports: { int: terms.length },
      rho: floats([added]),
    });
  });
  return graph.apply('Concat', columns, { axis: { int: 1 } });
}

/** Each row's class number by the votes of the pairs, and its scores or, given sigmoids, its coupled probabilities. */
function vote(graph: Graph, x: string, data: ClassifierData, sigmoids?: Sigmoids): string[] {
  const { functions, classes } = data;
  const { vectors, coefficients } = sumsOf(functions.weights ? { ...functions, support: undefined } : functions);
  const { groups, rho } = pairLayout(data, coefficients);
  const all = groups.flat();
  const attributes = {
    ...kernelAttributes(
      functions.kernel,
      vectors,
      all.map(([vector]) => vector),
    ),
    classlabels_ints: { ints: [...classes.keys()] },
    vectors_per_class: { ints: groups.map((group) => group.length) },
    coefficients: floats(classes.slice(1).flatMap((_, column) => all.map(([, values]) => values[column]))),
    // ONNX adds its rho.
    rho: floats(rho.map((value) => -value)),
    ...(sigmoids && { prob_a: floats(sigmoids.slopes.map((slope) => -slope)), prob_b: floats(sigmoids.offsets) }),
  };
  return graph.applyMany('SVMClassifier', [x], attributes, ['label', 'scores']);
}

function classifyByPairs(graph: Graph, x: string, data: ClassifierData): void {
  const [winner, scores] = vote(graph, x, data, data.sigmoids);
  if (data.sigmoids) {
    chooseProbable(graph, scores, data.classes);
  } else {
    outputLabels(graph, winner, data.classes);
    graph.output('decisions', graph.apply('Neg', [scores]), 'float', data.functions.bias.length);
  }
}

/** Two classes, or each class against the rest. */
function classify(graph: Graph, x: string, data: ClassifierData): void {
  const { classes, sigmoids, functions } = data;
  const decisions = (classes.length === 2 && !functions.weights ? decidePair : decide)(graph, x, data);
  if (sigmoids) chooseProbable(graph, shares(graph, decisions, sigmoids), classes);
  else choose(graph, decisions, classes);
}

/** SVMClassifier sums in float64, unlike SVMRegressor. With two classes its first score is our decision value. */
function decidePair(graph: Graph, x: string, data: ClassifierData): string {
  return graph.apply('Gather', [vote(graph, x, data)[1], graph.constant('int64', [1], [0])], { axis: { int: 1 } });
}

/** Probabilities from one function for two classes, or from one for each class. */
function shares(graph: Graph, decisions: string, { slopes, offsets }: Sigmoids): string {
  const row = (values: Float64Array) => {
    const both = values.length === 1 ? [-values[0], values[0]] : values;
    return graph.constant('float', [both.length], both);
  };
  const logits = graph.apply('Add', [graph.apply('Mul', [decisions, row(slopes)]), row(offsets)]);
  // Softmax of ln sigmoid(t) = −softplus(−t) divides the sigmoids by their sum, however small they all are.
  const logs = graph.apply('Neg', [graph.apply('Softplus', [graph.apply('Neg', [logits])])]);
  return graph.apply('Softmax', [logs], { axis: { int: 1 } });
}

function largest(graph: Graph, scores: string): string {
  return graph.apply('ArgMax', [scores], { axis: { int: 1 }, keepdims: { int: 0 } });
}

function choose(graph: Graph, decisions: string, classes: readonly Label[]): void {
  if (classes.length > 2) {
    outputLabels(graph, largest(graph, decisions), classes);
  } else {
    const later = graph.apply('GreaterOrEqual', [flat(graph, decisions), graph.constant('float', [], [0])]);
    outputLabels(graph, graph.apply('Cast', [later], { to: { int: ELEMENT.int64 } }), classes);
  }
  graph.output('decisions', decisions, 'float', classes.length > 2 ? classes.length : 1);
}

function chooseProbable(graph: Graph, probabilities: string, classes: readonly Label[]): void {
  outputLabels(graph, largest(graph, probabilities), classes);
  graph.output('probabilities', probabilities, 'float', classes.length);
}

function outputLabels(graph: Graph, classNumbers: string, classes: readonly Label[]): void {
  let element: Element = classes.every(Number.isSafeInteger) ? 'int64' : 'double';
  if (typeof classes[0] !== 'number') element = typeof classes[0] === 'string' ? 'string' : 'bool';
  const labels = graph.constant(element, [classes.length], classes);
  graph.output('prediction', graph.apply('Gather', [labels, classNumbers]), element);
}
