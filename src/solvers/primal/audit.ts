import { AUDIT_TOTALS } from '../../generated/layouts.ts';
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

const FIELD = AUDIT_TOTALS.doubles;
const FIELDS = AUDIT_TOTALS.bytes / 8;

export function auditTerms(terms: Terms, { softness, top }: Shape, { pool, wasm }: Workspace): Audit {
  const { count, pointer, partials } = terms;
  pool.run(wasm.audit, count, TERM_CHUNK, 3 * count, pointer, softness, top, partials.byteOffset, TERM_CHUNK);
  let [floor, ceiling] = [-Infinity, Infinity];
  const total = new Float64Array(FIELDS);
  for (let at = 0; at * TERM_CHUNK < count * FIELDS; at += FIELDS) {
    floor = Math.max(floor, partials[at + FIELD.floor]);
    ceiling = Math.min(ceiling, partials[at + FIELD.ceiling]);
    for (let field = 0; field < FIELDS; field++) total[field] += partials[at + field];
  }
  const totalCost = total[FIELD.totalCost];
  return {
    floor,
    ceiling,
    gap: Math.max(0, floor - ceiling),
    loss: total[FIELD.loss],
    gain: total[FIELD.gain],
    mass: total[FIELD.mass],
    imbalance: total[FIELD.imbalance],
    netCost: total[FIELD.netCost],
    bounded: total[FIELD.bounded],
    totalCost,
    accuracy: total[FIELD.right] / totalCost,
    slack: total[FIELD.slack] / totalCost,
    residual: total[FIELD.residual] / totalCost,
  };
}
