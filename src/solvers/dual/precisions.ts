import type { KernelMatrix } from '../../kernels/matrix.ts';

/** A task's kernel matrix in the quickest precision that has served so far, and in each finer one up to float64. */
export class Precisions {
  /** Whether a quicker one was given up. */
  wasRaised = false;
  private readonly matrices: KernelMatrix[];

  constructor(matrices: KernelMatrix[]) {
    this.matrices = matrices;
  }

  /** The one that the solver works on. */
  get current(): KernelMatrix {
    return this.matrices[0];
  }

  get finer(): KernelMatrix {
    return this.matrices[1] ?? this.current;
  }

  get exact(): KernelMatrix {
    return this.matrices[this.matrices.length - 1];
  }

  get isExact(): boolean {
    return this.matrices.length === 1;
  }

  /** Goes over to the next precision, for this fit and all that follow. */
  raise(): void {
    this.matrices.shift()?.release();
    this.wasRaised = true;
  }

  release(): void {
    for (const matrix of this.matrices) matrix.release();
  }
}
