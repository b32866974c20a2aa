// One step of the L1 solver: coordinate descent on the loss's quadratic plus ‖w‖₁. See assembly/linear/lasso.ts.
import { Random } from '../../core/random.ts';
import type { Steps } from '../../core/steps.ts';
import { STEP_NS } from '../../engine/costs.ts';
import type { Pointer } from '../../engine/memory/heap.ts';
import { writeStruct } from '../../engine/wasm/struct.ts';
import { LASSO, ROWS } from '../../generated/layouts.ts';
import { addScaled, inWorkspace, type Workspace } from './design.ts';
import { FactoredHessian, flatCurvature } from './factored-hessian.ts';
import type { Problem } from './problem.ts';

const Field = LASSO.doubles;
/** Entries that are read between two pauses. */
const SLICE = 1e6;
/** A descent ends when its violations have fallen to this share. Sweeps of a formed Hessian cost little beside a pass. */
const FORMED = { fall: 1e-4, mostSweeps: 2000 };
const BY_COLUMNS = { fall: 0.1, mostSweeps: 100 };

/** The Hessian as the descent reads it. */
interface Quadratic {
  matrix: Pointer;
  products: Float64Array;
  biasCurvature: number;
}

export class Lasso {
  private readonly problem: Problem;
  private readonly hessian: FactoredHessian | undefined;
  private readonly random: Random;
  private readonly list: Int32Array;
  private readonly diagonal: Float64Array;
  private readonly couplings: Float64Array;

  constructor(problem: Problem, formsHessian: boolean, seed: number) {
    const { design, workspace } = problem;
    this.problem = problem;
    this.hessian = formsHessian ? new FactoredHessian(design, workspace) : undefined;
    this.random = new Random(seed);
    this.list = workspace.arena.array(Int32Array, design.width);
    this.diagonal = workspace.arena.array(Float64Array, design.width);
    this.couplings = workspace.arena.array(Float64Array, design.width);
  }

  /** Writes the step from the present weights. */
  solve(pulls: Float64Array, penalty: number, step: Float64Array): Steps<void> {
    return inWorkspace(this.problem.workspace.pool, (scratch) => this.descend(pulls, penalty, step, scratch));
  }

  private *descend(pulls: Float64Array, penalty: number, step: Float64Array, scratch: Workspace): Steps<void> {
    const { problem, hessian, list, diagonal, couplings } = this;
    const { design, terms, weights } = problem;
    const { wasm, arena } = scratch;
    // With a formed Hessian, a column at rest costs nothing to keep in play.
    const active = hessian
      ? design.biasAt
      : wasm.listPulled(weights.byteOffset, pulls.byteOffset, penalty, design.biasAt, list.byteOffset);
    for (let column = 0; hessian && column < active; column++) list[column] = column;
    const quadratic = yield* hessian
      ? this.formed(hessian, scratch)
      : this.byColumns(list.subarray(0, active), scratch);
    step.set(weights);
    const pointer = writeStruct(arena, LASSO, {
      ...{ ...quadratic, list, active, weights: step, pulls, penalty, diagonal, couplings },
      ...{ biasMove: 0, patience: Infinity, violation: 0, worst: 0, visited: 0 },
      biasCurvature: quadratic.biasCurvature || flatCurvature(terms),
      random: 1 + this.random.below(2 ** 31 - 2),
    });
    const state = arena.view(Float64Array, pointer, Object.keys(Field).length);
    const { fall, mostSweeps } = hessian ? FORMED : BY_COLUMNS;
    for (let sweep = 0, first = 0; sweep < mostSweeps; sweep++) {
      state[Field.visited] = state[Field.violation] = state[Field.worst] = 0;
      for (wasm.sweepColumns(pointer, SLICE); state[Field.visited] < state[Field.active]; ) {
        yield;
        wasm.sweepColumns(pointer, SLICE);
      }
      first ||= state[Field.violation];
      if (state[Field.violation] <= fall * first) break;
      if (!hessian) state[Field.patience] = state[Field.worst];
      if (sweep % 8 === 0) yield;
    }
    addScaled(scratch, step, -1, weights);
    step[design.biasAt] = state[Field.biasMove];
  }

  /** H = 2 Σ |cost| x xᵀ over the terms that have slack. */
  private *formed(hessian: FactoredHessian, { wasm, arena }: Workspace): Steps<Quadratic> {
    const { design, terms, loss } = this.problem;
    const { width, biasAt } = design;
    const values = arena.array(Float64Array, width * width);
    wasm.mirrorTwice((yield* hessian.gramOf(terms, loss, 1)).byteOffset, values.byteOffset, width);
    for (let column = 0; column < width; column++) this.diagonal[column] = values[column * (width + 1)];
    this.couplings.set(values.subarray(biasAt * width, (biasAt + 1) * width));
    const matrix = writeStruct(arena, ROWS, { width, values, offsets: 0, places: 0, valueStep: 1 });
    return { matrix, products: arena.zeros(Float64Array, width), biasCurvature: this.diagonal[biasAt] };
  }

  /** H = A Aᵀ, where A has a row for each column in play, and holds √(2 |cost|) x for the terms that have slack. */
  private *byColumns(inPlay: Int32Array, { wasm, arena }: Workspace): Steps<Quadratic> {
    const { design, terms, loss } = this.problem;
    const { width, x } = design;
    const { rows, weights: factors } = terms.allCurved(loss);
    takeRoots(factors);
    const wanted = arena.zeros(Uint8Array, width);
    flag(wanted, inPlay);
    const [cursors, offsets] = [arena.zeros(Int32Array, width), arena.array(Int32Array, width + 1)];
    const slab = Math.ceil(STEP_NS / (4 * x.dotNanoseconds));
    function* inSlabs(pass: (from: number, to: number) => void): Steps<void> {
      for (let from = 0; from < rows.length; from += slab) {
        pass(from, Math.min(rows.length, from + slab));
        yield;
      }
    }
    if (x.dense) cursors.fill(rows.length);
    else yield* inSlabs((from, to) => wasm.countEntries(x.pointer, rows.byteOffset, from, to, cursors.byteOffset));
    const entries = wasm.placeColumns(cursors.byteOffset, wanted.byteOffset, width, offsets.byteOffset);
    const stored = { values: arena.array(Float64Array, entries + 1), places: arena.array(Int32Array, entries + 1) };
    const matrix = writeStruct(arena, ROWS, { ...stored, width: rows.length, offsets, valueStep: 1 });
    const source = [x.pointer, rows.byteOffset, factors.byteOffset] as const;
    yield* inSlabs((from, to) => wasm.scatterRows(...source, from, to, wanted.byteOffset, cursors.byteOffset, matrix));
    const results = [this.diagonal.byteOffset, this.couplings.byteOffset] as const;
    wasm.measureRows(matrix, inPlay.byteOffset, inPlay.length, factors.byteOffset, ...results);
    const biasCurvature = wasm.dot(factors.byteOffset, factors.byteOffset, factors.length);
    return { matrix, products: arena.zeros(Float64Array, rows.length), biasCurvature };
  }
}

function takeRoots(costs: Float64Array): void {
  for (let k = 0; k < costs.length; k++) costs[k] = Math.sqrt(2 * costs[k]);
}

function flag(flags: Uint8Array, columns: Int32Array): void {
  for (let k = 0; k < columns.length; k++) flags[columns[k]] = 1;
}
