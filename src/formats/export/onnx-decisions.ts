// Decision values from ONNX's plain operators in float64. Its SVM operators use float32, which a large cost defeats.
import { sumOf } from '../../core/statistics.ts';
import { denseRow, type Matrix } from '../../data/features.ts';
import type { Kernel } from '../../kernels/kernel.ts';
import type { ClassifierData, ModelData } from '../../model/model-data.ts';
import { sumsOf } from '../../model/sums.ts';
import { contestsOf } from '../../model/voting.ts';
import type { Graph } from './onnx-graph.ts';
import { pairLayout } from './pair-layout.ts';

export function usesPairs(data: ModelData): data is ClassifierData {
  return data.task === 'classify' && data.multiclass === 'ovo' && data.classes.length > 2;
}

/** Rows × functions. */
export function decisionsOf(graph: Graph, x: string, data: ModelData): string {
  const { kernel, bias, weights } = data.functions;
  if (weights) return affine(graph, x, weights, bias);
  if (usesPairs(data)) return pairDecisions(graph, x, data);
  const { vectors, coefficients } = sumsOf(data.functions);
  const values = kernelValues(
    graph,
    x,
    kernel,
    Array.from({ length: vectors.rows }, (_, row) => row),
    vectors,
  );
  const dense = Array.from(bias, (_, f) => denseRow(coefficients, f));
  return affine(graph, values, stack(dense, Math.max(1, vectors.rows)), bias);
}

/** x Mᵀ + added, where M has a row for each added number. */
function affine(graph: Graph, x: string, matrix: Float64Array, added: Float64Array): string {
  const factor = graph.constant('double', [added.length, matrix.length / added.length], matrix);
  return graph.apply('Gemm', [x, factor, graph.constant('double', [added.length], added)], { transB: { int: 1 } });
}

function stack(rows: ArrayLike<number>[], width: number): Float64Array {
  const values = new Float64Array(rows.length * width);
  for (const [at, row] of rows.entries()) values.set(row, at * width);
  return values;
}

/** Rows × the chosen vectors. With none chosen, one of zeros stands in, since runtimes balk at empty tensors. */
function kernelValues(graph: Graph, x: string, kernel: Kernel, chosen: number[], vectors: Matrix): string {
  const rows = chosen.length > 0 ? chosen.map((row) => denseRow(vectors, row)) : [new Float64Array(0)];
  const scalar = (value: number): string => graph.constant('double', [], [value]);
  const products = (scale: number, added: (row: Float64Array) => number): string => {
    const matrix = stack(rows, vectors.columns).map((value) => scale * value);
    return affine(graph, x, matrix, Float64Array.from(rows, added));
  };
  if (kernel.type === 'polynomial') {
    return graph.apply('Pow', [products(kernel.gamma, () => kernel.coef0), scalar(kernel.degree)]);
  }
  if (kernel.type === 'sigmoid') return graph.apply('Tanh', [products(kernel.gamma, () => kernel.coef0)]);
  const decayed = (t: string, factor: number): string => graph.apply('Exp', [graph.apply('Mul', [t, scalar(-factor)])]);
  if (kernel.type === 'laplacian') return decayed(absoluteDistances(graph, x, rows, vectors.columns), kernel.gamma);
  if (kernel.type !== 'rbf' && kernel.type !== 'matern') return products(1, () => 0);
  // ‖x − z‖² = ‖z‖² − 2 x·z + ‖x‖²
  const norms = graph.apply('ReduceSumSquare', [x], { axes: { ints: [1] } });
  const squares = graph.apply('Add', [products(-2, (z) => sumOf(z, (value) => value * value)), norms]);
  if (kernel.type === 'rbf') return decayed(squares, kernel.gamma);
  const { smoothness, gamma } = kernel;
  const t = graph.apply('Sqrt', [
    graph.apply('Mul', [graph.apply('Max', [squares, scalar(0)]), scalar(2 * smoothness * gamma)]),
  ]);
  if (smoothness === 0.5) return decayed(t, 1);
  // 1 + t (1 + t/3), or 1 + t.
  const growth = graph.apply('Add', [graph.apply('Mul', [t, scalar(smoothness === 2.5 ? 1 / 3 : 0)]), scalar(1)]);
  return graph.apply('Mul', [graph.apply('Add', [graph.apply('Mul', [t, growth]), scalar(1)]), decayed(t, 1)]);
}

/** Σ |xₖ − zₖ|, a feature at a time: all at once would take rows × vectors × features of memory. */
function absoluteDistances(graph: Graph, x: string, vectors: Float64Array[], columns: number): string {
  let total = graph.row([0]);
  for (let k = 0; k < columns; k++) {
    const gaps = graph.apply('Sub', [graph.columns(x, [k]), graph.row(vectors.map((vector) => vector[k] ?? 0))]);
    total = graph.apply('Add', [total, graph.apply('Abs', [gaps])]);
  }
  return total;
}

/** Each class's vectors give a sum for every other class, and a pair's function takes one from each of its two. */
function pairDecisions(graph: Graph, x: string, data: ClassifierData): string {
  const { vectors, coefficients } = sumsOf(data.functions);
  const { groups, rho } = pairLayout(data, coefficients);
  const others = groups.length - 1;
  const sums = groups.map((group) => {
    const values = kernelValues(
      graph,
      x,
      data.functions.kernel,
      group.map(([vector]) => vector),
      vectors,
    );
    const rows = group.length > 0 ? group.map(([, row]) => row) : [[]];
    return graph.apply('MatMul', [values, graph.constant('double', [rows.length, others], stack(rows, others))]);
  });
  const all = graph.apply('Concat', sums, { axis: { int: 1 } });
  const pairs = contestsOf(groups.length, 'ovo');
  const gather = (place: (i: number, j: number) => number): string => {
    const places = pairs.map(({ negative = 0, positive }) => place(negative, positive));
    return graph.columns(all, places);
  };
  const total = graph.apply('Add', [gather((i, j) => i * others + j - 1), gather((i, j) => j * others + i)]);
  return graph.apply('Sub', [graph.constant('double', [rho.length], rho), total]);
}
