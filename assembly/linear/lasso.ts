// Coordinate descent on ½ δᵀHδ − pull · δ + penalty × ‖w + δ‖₁, with the bias always at its best for δ.
import { Doubles, doubleAt, Ids, idAt, setDouble, setId } from '../lanes';
import { addRow, Rows, rowDot } from './rows';

@unmanaged
export class Lasso {
  penalty: f64;
  /** The bias's curvature, and its move. */
  biasCurvature: f64;
  biasMove: f64;
  /** A weight of 0 leaves play when its pull is this far below the penalty. */
  patience: f64;
  /** This sweep's violations of the optimality conditions: their sum, and the largest. */
  violation: f64;
  worst: f64;
  /** The state of Lehmer's generator. */
  random: f64;
  /** The columns in play are the first `active` of `list`, and this sweep has been to the first `visited`. */
  active: f64;
  visited: f64;
  list: Ids;
  /** H itself if it is dense. If it is sparse, it is the A of H = A Aᵀ. */
  matrix: Rows;
  /** Hδ, or Aᵀδ. */
  products: Doubles;
  /** For each column: w + δ, its pull, and H's entries on the diagonal and in the bias's row. */
  weights: Doubles;
  pulls: Doubles;
  diagonal: Doubles;
  couplings: Doubles;
}

/** Lists the columns that have a weight or want one, and counts them. */
export function listPulled(weights: Doubles, pulls: Doubles, penalty: f64, columns: i32, list: Ids): i32 {
  let listed = 0;
  for (let column = 0; column < columns; column++) {
    setId(list, listed, column);
    listed += i32(doubleAt(weights, column) != 0) | i32(abs(doubleAt(pulls, column)) > penalty);
  }
  return listed;
}

/** Carries a sweep on, in random order, until about `budget` entries have been read. */
export function sweepColumns(state: Lasso, budget: i32): void {
  const list = state.list;
  const offsets = state.matrix.offsets;
  let random = <u64>state.random;
  let active = <i32>state.active;
  let visited = <i32>state.visited;
  while (budget > 0 && visited < active) {
    random = (random * 48271) % 2147483647;
    const drawn = visited + <i32>((random * <u64>(active - visited)) >> 31);
    const column = idAt(list, drawn);
    setId(list, drawn, idAt(list, visited));
    if (visitColumn(state, column)) setId(list, visited++, column);
    else setId(list, visited, idAt(list, --active));
    budget -= 16 + (offsets ? idAt(offsets, column + 1) - idAt(offsets, column) : state.matrix.width);
  }
  state.random = <f64>random;
  state.active = active;
  state.visited = visited;
}

/** Sets one weight to its best value, and says whether it stays in play. */
function visitColumn(state: Lasso, column: i32): bool {
  const matrix = state.matrix;
  const weight = doubleAt(state.weights, column);
  const coupling = doubleAt(state.couplings, column);
  const product = matrix.offsets ? rowDot(matrix, column, state.products) : doubleAt(state.products, column);
  const pull = doubleAt(state.pulls, column) - product - coupling * state.biasMove;
  const penalty = state.penalty;
  const violation = weight == 0 ? abs(pull) - penalty : abs(pull - copysign(penalty, weight));
  if (violation <= 0) return violation >= -state.patience;
  state.violation += violation;
  state.worst = max(state.worst, violation);
  // A column that the bias can stand in for has no curvature left but rounding errors.
  const own = doubleAt(state.diagonal, column);
  const curvature = max(own - (coupling * coupling) / state.biasCurvature, 1e-12 * own + 1e-100);
  const wanted = curvature * weight + pull;
  const next = abs(wanted) > penalty ? (wanted - copysign(penalty, wanted)) / curvature : 0;
  setDouble(state.weights, column, next);
  addRow(matrix, column, next - weight, state.products);
  state.biasMove -= ((next - weight) * coupling) / state.biasCurvature;
  return true;
}

/** Fills a symmetric matrix with twice the lower triangle of another. */
export function mirrorTwice(lower: Doubles, full: Doubles, width: i32): void {
  for (let i = 0; i < width; i++) {
    for (let j = 0; j <= i; j++) {
      const value = 2 * doubleAt(lower, i * width + j);
      setDouble(full, i * width + j, value);
      setDouble(full, j * width + i, value);
    }
  }
}
