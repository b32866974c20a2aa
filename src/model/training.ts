// What a model remembers of how it was trained.

/** The optimisation problem, apart from its data. A row of weight k counts as k copies. */
export type Formulation =
  | { type: 'c-svc'; cost: number }
  | { type: 'nu-svc'; nu: number }
  | { type: 'epsilon-svr'; cost: number; epsilon: number }
  | { type: 'nu-svr'; cost: number; nu: number }
  | { type: 'one-class'; nu: number }
  | { type: 'svdd'; nu: number };

export type Loss = 'hinge' | 'squared-hinge';

/** The algorithm, with the settings that it alone has. */
export type Solver =
  | { type: 'smo' }
  | { type: 'platt-smo'; maxPasses?: number }
  /** Coordinate descent or Newton's method, by the data's shape unless `method` says. The kernel is linear. */
  | { type: 'linear'; loss: Loss; penalty?: 'l1'; method?: 'coordinate-descent' | 'newton' }
  | { type: 'gradient-descent'; learningRate?: number; batchSize?: number; start: 'zero' | 'random' }
  | { type: 'landmarks'; count: number };

export interface HistoryPoint {
  iteration: number;
  seconds: number;
  /** ½‖w‖² + C Σ loss. */
  primal: number;
  /** In LIBSVM's sign, so that −dual ≤ primal. */
  dual?: number;
}

export type Stop =
  | 'converged'
  | 'time-limit'
  | 'iteration-limit'
  /** Rounding in float64 is larger than the tolerance. */
  | 'precision'
  /** Gradient descent's fixed rate is too large. */
  | 'oscillating';

/** How one decision function's fit ended. */
export interface FitSummary {
  /** Added to the decision function: LIBSVM's −rho. SVDD also subtracts K(x, x). */
  bias: number;
  /** The dual objective in LIBSVM's sign and scale, or the primal one where there is no dual solution. */
  objective: number;
  /** ½‖w‖² + C Σ loss, for C-SVC and epsilon-SVR. */
  primal?: number;
  gap: number;
  iterations: number;
  stop: Stop;
  /** How many rows have a coefficient, and how many of those are at their bound. */
  support?: { count: number; bounded: number };
  /** In classification, the weighted share of the fit's own rows that are on the right side. */
  accuracy?: number;
  /** nu-SVC: the margin r before scaling, so that the equal cost is 1 / r. nu-SVR: the tube's half-width. */
  width?: number;
}

/** How training went. */
export interface Training {
  /** Whether every decision function met the tolerance. If not, a warning gives the cause and the cure. */
  converged: boolean;
  /** The dual objective in LIBSVM's sign and scale, or else the primal one, summed over the decision functions. */
  objective: number;
  /** The largest distance from the stopping rule, in the units of the tolerance. */
  gap: number;
  iterations: number;
  /** 0 in a loaded model: a file holds no times, so that equal models have equal bytes. */
  seconds: number;
  warnings: readonly string[];
  /** What was done to the data, such as rows left out for want of a target. */
  notes: readonly string[];
  rows: number;
  /** Absent in a model that another library trained. */
  solver?: Solver;
  /** Where kernel values were computed. Absent in a model that another library or version 0.1 trained. */
  device?: 'cpu' | 'gpu';
  /** The one of the notes that says why it was not the GPU throughout. It is about the machine, and is not saved. */
  deviceNote?: string;
  /** One for each decision function. Not saved. */
  fits?: readonly FitSummary[];
  /** With `history: true`, one for each decision function. Not saved. */
  history?: readonly HistoryPoint[][];
}

/** Whether another library trained the model. */
export function isImported({ solver }: Training): boolean {
  return solver === undefined;
}
