import type { Control } from '../core/steps.ts';
import type { Features } from '../data/features.ts';
import type { DeviceName } from '../kernels/devices.ts';
import type { Kernel } from '../kernels/kernel.ts';
import type { FitSummary, Formulation, HistoryPoint, Solver } from '../model/training.ts';

export type { Formulation, HistoryPoint, Loss, Solver, Stop } from '../model/training.ts';

/** Decision function = Σ values[k] × K(row rows[k], ·). Rows are those of the job, in rising order. */
export interface Coefficients {
  rows: Int32Array;
  values: Float64Array;
}

/** One problem to solve. */
export interface Fit {
  formulation: Formulation;
  /** In classification, the class or classes whose decision values are positive. The task's other rows are negative. */
  positive?: number | readonly number[];
  /** Multiplies the weights of each class's rows. */
  classWeights?: readonly number[];
  /** Rising rows that stay out of the fit and whose decision values are wanted, within the task's rows or not. */
  heldOut?: Int32Array;
  /** Where to start: the position of an earlier fit in this task, or an earlier model. It need not be feasible. */
  start?: number | { coefficients?: Coefficients; weights?: Float64Array; bias?: number };
  /** Leaves `coefficients` and `weights` out of the result, when `heldOut` is all that is wanted. */
  discard?: boolean;
}

/** Fits that run in order on one thread's account, and share their kernel values. */
export interface Task {
  kernel: Kernel;
  solver: Solver;
  tolerance: number;
  maxIterations?: number;
  seed: number;
  /** Whether to record each fit's history. */
  history?: boolean;
  /** The rising rows that take part, such as those of two classes. All, when absent. */
  rows?: Int32Array;
  fits: Fit[];
}

/** Independent tasks on one set of rows, with one type of kernel and of solver. It is plain data, but for a custom kernel's function. */
export interface Job {
  x: Features;
  /** Class numbers from 0, or regression targets. One-class formulations ignore it. */
  y: Float64Array;
  /** 1 for each row, when absent. */
  weights?: Float64Array;
  tasks: Task[];
}

export interface FitResult extends FitSummary {
  /** From the dual solvers and from landmarks, in LIBSVM's scale. SVDD's are 2αᵢ, with Σαᵢ = 1. */
  coefficients?: Coefficients;
  /** From every solver, when the kernel is linear. */
  weights?: Float64Array;
  /** Decision values of the fit's `heldOut` rows. */
  heldOut?: Float64Array;
  history?: HistoryPoint[];
  /** Present when the GPU computed kernel values for the job. */
  device?: 'gpu';
  /** On a job's first result: why it ran on another device than it might have. */
  deviceNote?: string;
}

/** 1 GiB, or a quarter of a container's limit. The rows and Node itself need the rest. */
export function defaultMemory(): number {
  return Math.min(2 ** 30, Math.floor((globalThis.process?.constrainedMemory?.() || Infinity) / 4));
}

export interface RunOptions extends Control {
  /** The most threads to use. All cores, when absent. */
  threads?: number;
  /** Bytes that may be spent beyond the packed data. `defaultMemory()`, when absent. */
  memory?: number;
  /** 'auto', when absent. A cluster's workers use their CPUs whatever it says. */
  device?: DeviceName;
}

/**
 * Runs a job, and gives `results[task][fit]`. Several jobs may be under way at once.
 * On the CPU every runner gives the same results, bit for bit. Past the deadline, each fit left returns at once as it stands.
 */
export type Runner = (job: Job, options: RunOptions) => Promise<FitResult[][]>;
