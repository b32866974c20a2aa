// Paths for the kernels that are a shape of a sum over the features. See assembly/paths/walk.ts.
import { sumOf } from '../../core/statistics.ts';
import { runSteps, type Steps } from '../../core/steps.ts';
import { eachRow } from '../../data/each-row.ts';
import type { Matrix } from '../../data/features.ts';
import { STEP_NS, VALUE_NS } from '../../engine/costs.ts';
import type { Arena } from '../../engine/memory/arena.ts';
import type { Pointer } from '../../engine/memory/heap.ts';
import type { ThreadPool } from '../../engine/threads/thread-pool.ts';
import { writeStruct } from '../../engine/wasm/struct.ts';
import { PATHS, PATHS_ABREAST, ROWS, TERM, WALKER } from '../../generated/layouts.ts';
import { program } from '../../generated/paths.ts';
import { writeSetup } from '../../kernels/evaluation/setup.ts';
import { isDistanceKernel } from '../../kernels/kernel.ts';
import type { Rows } from '../../kernels/rows.ts';
import { toDecisions } from '../../model/decider.ts';
import type { ModelData } from '../../model/model-data.ts';
import { sumsOf } from '../../model/sums.ts';
import { type Edit, editsBetween, entriesOf, type Path, splitByPath } from './edits.ts';

/** The setup is wanted for the kernel's shape alone. */
const NO_ROWS: Rows = {
  ...{ storage: 'dense', lane: 'float64', count: 0, starts: 0, norms: 0 },
  ...{ words: 0, longest: 0, average: 0, largestNorm: 0 },
};

export function hasRunningSums({ functions: { kernel }, formulation }: ModelData): boolean {
  if (isDistanceKernel(kernel)) return true;
  return formulation.type !== 'svdd' && ['linear', 'polynomial', 'sigmoid'].includes(kernel.type);
}

export class RunningSums {
  private readonly data: ModelData;
  private readonly x: Matrix;
  private readonly pool: ThreadPool;
  private readonly signal: AbortSignal | undefined;
  /** The origin. A distance is measured from a support vector, so that a large offset in a column cancels at once. */
  private readonly centre: Float64Array;
  private readonly centred: { indices: number[]; values: number[] } = { indices: [], values: [] };
  private walker: Pointer = 0;
  private stepNanoseconds = 0;

  constructor(data: ModelData, x: Matrix, pool: ThreadPool, signal?: AbortSignal) {
    [this.data, this.x, this.pool, this.signal] = [data, x, pool, signal];
    this.centre = new Float64Array(Math.max(x.columns, data.features));
  }

  /** Lays the model out in the arena, which must outlive the paths. */
  *open(arena: Arena): Steps<void> {
    const { pool, data } = this;
    const { kernel, bias, weights } = data.functions;
    const { vectors, coefficients } = sumsOf(weights ? { kernel, bias, weights } : data.functions);
    const term =
      kernel.type === 'laplacian' ? 'absoluteDifference' : isDistanceKernel(kernel) ? 'squaredDifference' : 'product';
    const width = 2 * Math.ceil(vectors.rows / 2);
    const origin = arena.zeros(Float64Array, width + 2);
    const features = yield* this.transpose(vectors, arena, (vector, value) => {
      if (term !== 'product') origin[vector] += term === 'absoluteDifference' ? Math.abs(value) : value * value;
    });
    this.stepNanoseconds = 20 + VALUE_NS.float64 * width + coefficients.values.length;
    this.walker = writeStruct(arena, WALKER, {
      ...{ term: TERM[term], width, features, functions: bias.length, origin },
      setup: writeSetup(arena, pool.threads, kernel, { rows: NO_ROWS, valueBytes: 8 }, NO_ROWS),
      coefficients: writeStruct(arena, ROWS, {
        ...{ width, valueStep: 1, values: arena.copy(Float64Array, coefficients.values) },
        offsets: arena.copy(Int32Array, coefficients.offsets),
        places: arena.copy(
          Int32Array,
          coefficients.indices.map((vector) => 8 * vector),
        ),
      }),
      room: arena.array(Float64Array, (PATHS_ABREAST + 2) * pool.threads * (width + 2)),
    });
  }

  /** A `PathDecider`. */
  decide(paths: Path[], accumulates: boolean): Promise<Float64Array[]> {
    return runSteps(this.walkAll(paths, accumulates), { signal: this.signal });
  }

  /** Stores the vectors feature by feature, less the centre, and tells `onEntry` of each value stored. */
  private *transpose(vectors: Matrix, arena: Arena, onEntry: (vector: number, value: number) => void): Steps<Pointer> {
    const { centre, centred } = this;
    const eachEntry = (visit: (vector: number, feature: number, value: number) => void): Steps<void> =>
      eachRow(vectors.rows, vectors.values.length / (vectors.rows || 1), (vector) => {
        const { values, indices } = entriesOf(vectors, vector);
        for (let at = 0; at < values.length; at++)
          if (values[at] !== 0) visit(vector, indices ? indices[at] : at, values[at]);
      });
    const offsets = arena.zeros(Int32Array, centre.length + 1);
    yield* eachEntry((_, feature) => offsets[feature + 1]++);
    for (let feature = 0; feature < centre.length; feature++) offsets[feature + 1] += offsets[feature];
    const next = offsets.slice();
    const [values, places] = [
      arena.array(Float64Array, next[centre.length]),
      arena.array(Int32Array, next[centre.length]),
    ];
    const mayCentre = isDistanceKernel(this.data.functions.kernel);
    yield* eachEntry((vector, feature, value) => {
      if (vector === 0 && mayCentre && offsets[feature + 1] - offsets[feature] === vectors.rows) {
        centre[feature] = value;
        centred.indices.push(feature);
        centred.values.push(value);
      }
      places[next[feature]] = 8 * vector;
      values[next[feature]++] = value - centre[feature];
      onEntry(vector, value - centre[feature]);
    });
    return writeStruct(arena, ROWS, { width: vectors.rows, values, offsets, places, valueStep: 1 });
  }

  /** In batches that each take about one step of the event loop. */
  private *walkAll(paths: Path[], accumulates: boolean): Steps<Float64Array[]> {
    const { threads } = this.pool;
    const results: Float64Array[] = [];
    for (let start = 0, end = 0; end < paths.length; start = end) {
      for (let spent = 0; end < paths.length && (spent < STEP_NS * threads || end - start < PATHS_ABREAST); end++)
        spent += (paths[end].steps.length + 1) * (this.stepNanoseconds + 200);
      for (const decisions of this.walk(paths.slice(start, end), accumulates)) results.push(decisions);
      yield;
    }
    return results;
  }

  private walk(paths: Path[], accumulates: boolean): Float64Array[] {
    const { pool, x, centred } = this;
    const { bias } = this.data.functions;
    const arena = pool.engine.arena();
    try {
      const all = paths.map(({ own, steps }) => [editsBetween(centred, entriesOf(x, own)), ...steps]);
      const decisions = arena.array(Float64Array, sumOf(all, ({ length }) => length) * bias.length);
      const pointer = writeStruct(arena, PATHS, { ...this.layOut(all, arena), accumulates, decisions });
      const nanoseconds = (decisions.length / bias.length) * this.stepNanoseconds;
      const chunk = Math.min(PATHS_ABREAST, Math.ceil(paths.length / pool.threads));
      pool.run(pool.engine.load(program).walk, paths.length, chunk, nanoseconds, this.walker, pointer);
      // SVDD comes here only with a distance kernel, whose K(x, x) is 1.
      const values = toDecisions(this.data, decisions.slice(), () => new Float64Array(decisions.length).fill(1));
      return splitByPath(values, paths, bias.length);
    } finally {
      arena.release();
    }
  }

  private layOut(
    paths: Edit[][][],
    arena: Arena,
  ): Record<'firstSteps' | 'firstEdits' | 'features' | 'values', ArrayBufferView> {
    const { centre } = this;
    const editCount = sumOf(paths, (steps) => sumOf(steps, ({ length }) => length));
    const firstSteps = arena.zeros(Int32Array, paths.length + 1);
    const firstEdits = arena.zeros(Int32Array, sumOf(paths, ({ length }) => length) + 1);
    const [features, values] = [arena.array(Int32Array, editCount), arena.array(Float64Array, 2 * editCount)];
    let [step, at] = [0, 0];
    for (const [path, steps] of paths.entries()) {
      for (const edits of steps) {
        for (const { feature, from, to } of edits) {
          values[2 * at] = from - centre[feature];
          values[2 * at + 1] = to - centre[feature];
          features[at++] = feature;
        }
        firstEdits[++step] = at;
      }
      firstSteps[path + 1] = step;
    }
    return { firstSteps, firstEdits, features, values };
  }
}
