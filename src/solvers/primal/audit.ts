import type { Workspace } from './design.ts';
import { type Shape, TERM_CHUNK, type Terms } from './terms.ts';

/** How good a point is, from its terms' residuals and shares. */
export interface Audit {
  /** The optimality conditions hold if the bias is moved by at least `floor` and at most `ceiling`. */
  floor: number;
  ceiling: number;
  /** floor − ceiling, or 0: LIBSVM's measure of the distance from the optimum. */
  gap: number;
  /** Σ |cost| × loss. */
  loss: number;
  /** Σ coefficient × target. */
  gain: number;
  /** Σ |coefficient| and Σ coefficient. */
  mass: number;
  imbalance: number;
  /** Σ |cost| and Σ cost. */
  totalCost: number;
  netCost: number;
  /** How many shares are at their top. */
  bounded: number;
  /** Means, weighted by cost: of lying on the right side of 0, of the slack, and of the residual. */
  accuracy: number;
  slack: number;
  residual: number;
}

const FIELDS = 12;

export function auditTerms(terms: Terms, { softness, top }: Shape, { pool, wasm }: Workspace): Audit {
  const { count, pointer, partials } = terms;
  pool.run(wasm.audit, count, TERM_CHUNK, 3 * count, pointer, softness, top, partials.byteOffset, TERM_CHUNK);
  const total = new Float64Array(FIELDS);
  total.set([-Infinity, Infinity]);
  for (let at = 0; at * TERM_CHUNK < count * FIELDS; at += FIELDS) {
    total[0] = Math.max(total[0], partials[at]);
    total[1] = Math.min(total[1], partials[at + 1]);
    for (let field = 2; field < FIELDS; field++) total[field] += partials[at + field];
  }
  const [floor, ceiling, loss, gain, mass, right, totalCost, slack, residual, netCost, imbalance, bounded] = total;
  const means = { accuracy: right / totalCost, slack: slack / totalCost, residual: residual / totalCost };
  const gap = Math.max(0, floor - ceiling);
  return { floor, ceiling, gap, loss, gain, mass, imbalance, totalCost, netCost, bounded, ...means };
}
