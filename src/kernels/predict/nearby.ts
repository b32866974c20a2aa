// Labels under a narrow RBF kernel. The rows and the support vectors go into one k-d tree, and each row meets only those
// near it, by the product that training uses.
import type { Steps } from '../../core/steps.ts';
import { type Features, type Matrix, rowCount, selectRows } from '../../data/features.ts';
import { joinRows } from '../../data/join-rows.ts';
import { KD_TREE, NEARBY_FROM } from '../../engine/costs.ts';
import { currentEngine } from '../../engine/engine.ts';
import { padded } from '../../engine/memory/arena.ts';
import { ThreadPool } from '../../engine/threads/thread-pool.ts';
import type { Trace } from '../../engine/trace.ts';
import { cpu } from '../cpu/device.ts';
import { areMostlyNegligible } from '../cpu/kd-tree.ts';
import type { KernelMatrix } from '../matrix.ts';
import type { Expansion } from './expansion.ts';
import { gainOf } from './projection.ts';
import { settleSigns } from './rough.ts';
import { kernelMatrix } from './values.ts';

/** The most that the skipped terms of a decision value add up to. */
const SKIPPED = 0.005;

export function gainsByNearby({ kernel, support: { vectors, coefficients } }: Expansion, x: Features): boolean {
  const [rows, count] = [rowCount(x), rowCount(vectors)];
  if (kernel.type !== 'rbf' || Math.min(rows, count) < NEARBY_FROM || (x as Matrix).columns > KD_TREE.mostColumns)
    return false;
  // Each function takes a product of its own.
  if (coefficients.values.length > 2 * count) return false;
  const sample = (all: Features): Features =>
    selectRows(
      all,
      Array.from({ length: 32 }, (_, k) => Math.floor((k * rowCount(all)) / 32)),
    );
  return areMostlyNegligible(kernelMatrix(kernel, sample(vectors), sample(x)));
}

/** What `Expansion.evaluate` gives when it has the biases. */
export function* signsFromNearby(
  expansion: Expansion,
  x: Matrix,
  threads: number | undefined,
  biases: Float64Array,
  trace?: Trace,
): Steps<Float64Array> {
  const { kernel, support } = expansion;
  const { values, indices, offsets, rows: outputs } = support.coefficients;
  const pool = new ThreadPool(currentEngine(), threads, trace);
  const arena = pool.engine.arena();
  const matrices: KernelMatrix[] = [];
  try {
    const all = joinRows([x, support.vectors]);
    const use = { kernel, tolerance: 1, rows: KD_TREE.fewestRows, fits: 1 };
    const packed = yield* cpu.pack(pool, arena, all, [use], false);
    const { order } = packed;
    if (!order) return yield* expansion.evaluate(x, threads, biases);
    matrices.push(...cpu.open(pool, packed, use, order, 0));
    const [matrix] = matrices;
    const targets = arena.copy(
      Uint32Array,
      placesWhere(order, (row) => row < x.rows),
    );
    const results = new Float64Array(x.rows * outputs);
    for (let f = 0; f < outputs; f++) {
      const ofRow = new Float64Array(order.length);
      for (let at = offsets[f]; at < offsets[f + 1]; at++) ofRow[x.rows + indices[at]] = values[at];
      const points = arena.copy(
        Uint32Array,
        placesWhere(order, (row) => ofRow[row] !== 0),
      );
      const amounts = arena.array(Float64Array, points.length);
      for (let k = 0; k < points.length; k++) amounts[k] = ofRow[order[points[k]]];
      const sums = arena.zeros(Float64Array, padded(order.length));
      yield* matrix.addProduct({ points, amounts }, sums, { targets, negligible: SKIPPED / points.length });
      for (let k = 0; k < targets.length; k++) results[order[targets[k]] * outputs + f] = sums[targets[k]];
      yield { fraction: (f + 1) / outputs };
    }
    const band = SKIPPED + 6 * matrix.traits.error * gainOf(support.coefficients);
    return yield* settleSigns(results, band, expansion, x, threads, biases);
  } finally {
    for (const matrix of matrices) matrix.release();
    arena.release();
  }
}

function placesWhere(order: Uint32Array, isWanted: (row: number) => boolean): number[] {
  const places: number[] = [];
  for (let place = 0; place < order.length; place++) if (isWanted(order[place])) places.push(place);
  return places;
}
