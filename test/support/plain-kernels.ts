// Every kernel once more, in plain float64. Only types come from src, so that a fault there cannot hide here.
import type { Features, Matrix } from '../../src/data/features.ts';
import type { Kernel } from '../../src/kernels/kernel.ts';

/** Writes K(row, support vector) for every support vector. */
export type KernelRow = (row: number, into: Float64Array) => void;

type Point = Float64Array | string;

export function countRows(x: Features): number {
  return 'rows' in x ? x.rows : x.length;
}

export function forEachEntry(x: Matrix, row: number, visit: (column: number, value: number) => void): void {
  if ('offsets' in x) {
    for (let at = x.offsets[row]; at < x.offsets[row + 1]; at++) visit(x.indices[at], x.values[at]);
  } else {
    for (let column = 0; column < x.columns; column++) visit(column, x.values[row * x.columns + column]);
  }
}

function point(x: Features, row: number): Point {
  if (!('rows' in x)) return x[row];
  const dense = new Float64Array(x.columns);
  forEachEntry(x, row, (column, value) => {
    dense[column] = value;
  });
  return dense;
}

function sum(x: Float64Array, z: Float64Array, term: (a: number, b: number) => number): number {
  let total = 0;
  for (let k = 0; k < x.length; k++) total += term(x[k], z[k]);
  return total;
}

const dot = (x: Float64Array, z: Float64Array): number => sum(x, z, (a, b) => a * b);
const squaredDistance = (x: Float64Array, z: Float64Array): number => sum(x, z, (a, b) => (a - b) ** 2);

function normalised<T>(product: (x: T, z: T) => number, x: T, z: T): number {
  const lengths = Math.sqrt(product(x, x) * product(z, z));
  return lengths === 0 ? 0 : product(x, z) / lengths;
}

/** The number of pairs of equal substrings. */
function sharedSubstrings(x: string[], z: string[], length: number): number {
  const substrings = (text: string[]) => text.slice(length - 1).map((_, at) => text.slice(at, at + length).join(''));
  const others = substrings(z);
  return substrings(x).reduce((total, piece) => total + others.filter((other) => other === piece).length, 0);
}

/** Σ decay^(span in x + span in z) over pairs of equal subsequences, by where each pair ends. */
function sharedSubsequences(x: string[], z: string[], length: number, decay: number): number {
  const matches = x.flatMap((letter, i) => z.flatMap((other, j) => (letter === other ? [[i, j]] : [])));
  let ending = matches.map(() => decay ** 2);
  for (let size = 2; size <= length; size++) {
    const shorter = ending;
    ending = matches.map(([i, j]) =>
      matches.reduce(
        (total, [p, q], at) => (p < i && q < j ? total + shorter[at] * decay ** (i - p + j - q) : total),
        0,
      ),
    );
  }
  return ending.reduce((total, value) => total + value, 0);
}

/** K(x, z), straight from the definition. */
export function plainKernel(kernel: Kernel, first: Point, second: Point): number {
  const [x, z] = [first, second] as Float64Array[];
  const letters = () => [[...(first as string)], [...(second as string)]] as [string[], string[]];
  switch (kernel.type) {
    case 'linear':
      return dot(x, z);
    case 'polynomial':
      return (kernel.gamma * dot(x, z) + kernel.coef0) ** kernel.degree;
    case 'rbf':
      return Math.exp(-kernel.gamma * squaredDistance(x, z));
    case 'sigmoid':
      return Math.tanh(kernel.gamma * dot(x, z) + kernel.coef0);
    case 'cosine':
      return normalised(dot, x, z);
    case 'laplacian':
      return Math.exp(-kernel.gamma * sum(x, z, (a, b) => Math.abs(a - b)));
    case 'matern': {
      const t = Math.sqrt(2 * kernel.smoothness * kernel.gamma * squaredDistance(x, z));
      return { 0.5: 1, 1.5: 1 + t, 2.5: 1 + t + (t * t) / 3 }[kernel.smoothness] * Math.exp(-t);
    }
    case 'spectrum':
      return normalised((a, b) => sharedSubstrings(a, b, kernel.length), ...letters());
    case 'subsequence':
      return normalised((a, b) => sharedSubsequences(a, b, kernel.length, kernel.decay), ...letters());
    case 'custom':
      return (kernel.compute as (x: Point, z: Point) => number)(first, second);
    case 'precomputed':
      throw new Error('A precomputed kernel has no formula.');
  }
}

export function diagonal(kernel: Kernel, x: Features, row: number): number {
  const values = point(x, row);
  return kernel.type === 'precomputed' ? (values as Float64Array)[row] : plainKernel(kernel, values, values);
}

/** Dot products with the support vectors, which are listed by column so that only pairs of non-zeros are met. */
function dotProducts(x: Matrix, support: Int32Array): KernelRow {
  const starts = new Int32Array(x.columns + 1);
  for (const row of support) forEachEntry(x, row, (column, value) => value !== 0 && starts[column + 1]++);
  for (let column = 0; column < x.columns; column++) starts[column + 1] += starts[column];
  const next = starts.slice();
  const owners = new Int32Array(starts[x.columns]);
  const values = new Float64Array(owners.length);
  support.forEach((row, owner) => {
    forEachEntry(x, row, (column, value) => {
      if (value === 0) return;
      owners[next[column]] = owner;
      values[next[column]++] = value;
    });
  });
  return (row, into) => {
    into.fill(0);
    forEachEntry(x, row, (column, value) => {
      if (value !== 0) addScaled(into, owners, values, starts[column], starts[column + 1], value);
    });
  };
}

function addScaled(into: Float64Array, at: Int32Array, values: Float64Array, from: number, to: number, by: number) {
  let k = from;
  for (; k + 4 <= to; k += 4) {
    into[at[k]] += by * values[k];
    into[at[k + 1]] += by * values[k + 1];
    into[at[k + 2]] += by * values[k + 2];
    into[at[k + 3]] += by * values[k + 3];
  }
  for (; k < to; k++) into[at[k]] += by * values[k];
}

function squaredNorms(x: Matrix): Float64Array {
  const norms = new Float64Array(x.rows);
  for (let row = 0; row < x.rows; row++) {
    forEachEntry(x, row, (_, value) => {
      norms[row] += value * value;
    });
  }
  return norms;
}

/** LIBSVM's kernels from dot products, which large models need. Undefined where that would not be exact. */
function fromDotProducts(kernel: Kernel, x: Matrix, support: Int32Array): KernelRow | undefined {
  const mapped = (map: (product: number, row: number, k: number) => number): KernelRow => {
    const products = dotProducts(x, support);
    return (row, into) => {
      products(row, into);
      for (let k = 0; k < into.length; k++) into[k] = map(into[k], row, k);
    };
  };
  if (kernel.type === 'linear') return dotProducts(x, support);
  if (kernel.type === 'polynomial')
    return mapped((product) => (kernel.gamma * product + kernel.coef0) ** kernel.degree);
  if (kernel.type === 'sigmoid') return mapped((product) => Math.tanh(kernel.gamma * product + kernel.coef0));
  if (kernel.type !== 'rbf') return undefined;
  const { gamma } = kernel;
  const norms = squaredNorms(x);
  // ‖x‖² + ‖z‖² − 2 x·z loses about γ‖x‖² × 1e-16 in the exponent.
  if (norms.some((norm) => gamma * norm > 1e3)) return undefined;
  const supportNorms = Float64Array.from(support, (row) => norms[row]);
  return mapped((product, row, k) => {
    const exponent = gamma * (2 * product - norms[row] - supportNorms[k]);
    return exponent < -50 ? 0 : Math.exp(exponent);
  });
}

/** Kernel values between the rows of x and those of its rows that `support` lists. */
export function kernelRows(kernel: Kernel, x: Features, support: Int32Array): KernelRow {
  if (kernel.type === 'precomputed') {
    return (row, into) => {
      const values = point(x, row) as Float64Array;
      for (let k = 0; k < support.length; k++) into[k] = values[support[k]];
    };
  }
  const quick = 'rows' in x && fromDotProducts(kernel, x, support);
  if (quick) return quick;
  const vectors = Array.from(support, (row) => point(x, row));
  return (row, into) => {
    const here = point(x, row);
    for (let k = 0; k < vectors.length; k++) into[k] = plainKernel(kernel, here, vectors[k]);
  };
}
