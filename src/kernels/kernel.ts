/** A user's own kernel. It receives two rows of numbers, or two texts when the features are texts. */
export type KernelFunction = ((x: Float64Array, z: Float64Array) => number) | ((x: string, z: string) => number);

/** A kernel with every parameter settled. Below, d = ‖x − z‖. */
export type Kernel =
  /** x·z */
  | { type: 'linear' }
  /** (γ x·z + coef0)^degree */
  | { type: 'polynomial'; gamma: number; coef0: number; degree: number }
  /** exp(−γ d²) */
  | { type: 'rbf'; gamma: number }
  /** tanh(γ x·z + coef0) */
  | { type: 'sigmoid'; gamma: number; coef0: number }
  /** x·z / (‖x‖ ‖z‖), and 0 when either row is zero */
  | { type: 'cosine' }
  /** exp(−γ Σ |xₖ − zₖ|) */
  | { type: 'laplacian'; gamma: number }
  /** With t = √(2 ν γ) d, where ν is the smoothness: e⁻ᵗ, (1 + t) e⁻ᵗ or (1 + t + t²/3) e⁻ᵗ */
  | { type: 'matern'; gamma: number; smoothness: 0.5 | 1.5 | 2.5 }
  /** The cosine of two texts' counts of substrings of `length` code points */
  | { type: 'spectrum'; length: number }
  /** Common subsequences of `length` code points, each weighted by decay^span, normalised */
  | { type: 'subsequence'; length: number; decay: number }
  /** Row i holds K(xᵢ, ·) against every training row */
  | { type: 'precomputed' }
  /** A model file keeps the name alone; whoever loads it supplies the function again */
  | { type: 'custom'; name: string; compute: KernelFunction };

export function readsTexts(kernel: Kernel): boolean {
  return kernel.type === 'spectrum' || kernel.type === 'subsequence';
}

export type DistanceKernel = Extract<Kernel, { type: 'rbf' | 'laplacian' | 'matern' }>;

/** Whether the kernel depends on x − z alone. */
export function isDistanceKernel(kernel: Kernel): kernel is DistanceKernel {
  return kernel.type === 'rbf' || kernel.type === 'laplacian' || kernel.type === 'matern';
}

/** Whether every matrix of the kernel is known to be positive semi-definite. */
export function isPositive(kernel: Kernel): boolean {
  if (kernel.type === 'polynomial') return kernel.coef0 >= 0;
  return kernel.type !== 'sigmoid' && kernel.type !== 'precomputed' && kernel.type !== 'custom';
}
