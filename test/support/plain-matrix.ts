// A kernel matrix in plain float64 JavaScript, which shares nothing with src/kernels but its interface.
import { awaited, runSteps, type Steps } from '../../src/core/steps.ts';
import type { Features } from '../../src/data/features.ts';
import { currentEngine } from '../../src/engine/engine.ts';
import type { Arena } from '../../src/engine/memory/arena.ts';
import { ThreadPool } from '../../src/engine/threads/thread-pool.ts';
import type { Block, Changes, Device, KernelMatrix, ProductOptions, Traits } from '../../src/kernels/matrix.ts';
import { dualBackend } from '../../src/solvers/dual/backend.ts';
import type { Method } from '../../src/solvers/dual/session.ts';
import type { FitResult, Job } from '../../src/solvers/job.ts';
import { diagonal, kernelRows } from './plain-kernels.ts';

interface Values {
  traits: Traits;
  diagonal: Float64Array;
  row(point: number): Float64Array;
}

/** It waits for a promise before each block and product, as a matrix on another device would. */
class PlainMatrix implements KernelMatrix {
  readonly size: number;
  readonly traits: Traits;
  private readonly arena: Arena = currentEngine().arena();
  private rows?: Block;

  constructor(
    private readonly values: Values,
    private readonly points: Uint32Array,
  ) {
    this.size = points.length;
    this.traits = values.traits;
  }

  *diagonal(): Steps<Float64Array> {
    yield;
    return this.arena.copy(Float64Array, this.norms(this.points.map((_, k) => k)));
  }

  norms(points: Uint32Array): Float64Array {
    return Float64Array.from(points, (k) => this.values.diagonal[this.points[k]]);
  }

  subset(points: Uint32Array): KernelMatrix {
    return new PlainMatrix(
      this.values,
      points.map((k) => this.points[k]),
    );
  }

  *block(): Steps<Block> {
    yield* awaited(Promise.resolve());
    const { arena, points, values, size } = this;
    const addresses = this.rows?.addresses ?? arena.zeros(Uint32Array, size);
    const load = (rows: ArrayLike<number>): void => {
      for (const k of Array.from(rows).filter((k) => !addresses[k])) {
        const [row, whole] = [arena.array(Float64Array, size), values.row(points[k])];
        for (let at = 0; at < size; at++) row[at] = whole[points[at]];
        addresses[k] = row.byteOffset;
      }
    };
    this.rows ??= { valueBytes: 8, addresses, capacity: size, readAhead: 1, load };
    return this.rows;
  }

  *addProduct(changes: Changes, sums: Float64Array, { targets }: ProductOptions = {}): Steps<void> {
    const { points, values } = this;
    const wanted = targets ? Uint32Array.from(new Set(targets)) : points.map((_, k) => k);
    const amounts = yield* awaited(Promise.resolve(changes.amounts));
    changes.points.forEach((changed, at) => {
      const row = values.row(points[changed]);
      for (let k = 0; k < wanted.length; k++) sums[wanted[k]] += amounts[at] * row[points[wanted[k]]];
    });
  }

  release(): void {
    this.arena.release();
  }
}

/** `nanoseconds` is the cost that it claims for a value, by which the solver chooses its working sets. */
function plainDevice(nanoseconds: number): Device<{ x: Features; centre?: undefined }> {
  return {
    programs: [],
    *pack(_pool, _arena, x) {
      yield;
      return { x };
    },
    nanoseconds: () => nanoseconds,
    open(_pool, { x }, { kernel }, rows) {
      const compute = kernelRows(kernel, x, Int32Array.from(rows));
      const known: Float64Array[] = [];
      const row = (point: number): Float64Array => {
        if (known[point]) return known[point];
        known[point] = new Float64Array(rows.length);
        compute(rows[point], known[point]);
        return known[point];
      };
      const own = Float64Array.from(rows, (at) => diagonal(kernel, x, at));
      const largest = own.reduce((most, value) => Math.max(most, value), 0);
      const traits = { nanoseconds, largest, error: 4e-16 * largest, isRounded: false, isNarrow: false };
      return [
        new PlainMatrix(
          { traits, diagonal: own, row },
          rows.map((_, k) => k),
        ),
      ];
    },
  };
}

/** Runs a job's first task by the dual solver on a plain matrix. */
export async function runPlainly(job: Job, nanoseconds = 2, method?: Method): Promise<FitResult[]> {
  const backend = dualBackend(plainDevice(nanoseconds), method);
  const pool = new ThreadPool(currentEngine(), 1);
  const data = await runSteps(backend.pack(job, pool, pool.engine.arena()));
  return runSteps(backend.solve(data, job, job.tasks[0], { pool, memory: Infinity }));
}
