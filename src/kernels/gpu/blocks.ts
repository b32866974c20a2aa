import { awaited, type Steps } from '../../core/steps.ts';
import { STEP_NS } from '../../engine/costs.ts';
import { usesDifferences, valueError } from '../accuracy.ts';
import { formulaOf, termOf } from '../evaluation/setup.ts';
import { isDistanceKernel, type Kernel } from '../kernel.ts';
import type { Format } from '../rows.ts';
import type { Gpu } from './adapter.ts';
import type { Buffers } from './buffers.ts';
import { type FixedSums, unitFor } from './fixed-point.ts';
import { gather, type Selection } from './rows.ts';
import { GATHER, kernelShader, TILE, type Use } from './shaders.ts';

/** The most in one panel or one strip of a block. */
const PIECE_BYTES = 2 ** 26;
/** With fewer workgroups than this, a large GPU is partly idle. */
const ENOUGH_GROUPS = 2048;
/** The most rows in a strip, and the most points in one dispatch. */
const MOST = { rows: 4096, points: 2 ** 20 };

/** The size of the rounding error in one term of a product, which also rounds its amount and adds it to seven others. */
export function termError(kernel: Kernel, format: Format, norm?: number): number {
  return 1.5 * valueError(kernel, format, norm);
}

/** The pipelines that gather rows and that use their kernel values. They compile on other threads until they are awaited. */
export function pipelinesFor(gpu: Gpu, kernel: Kernel, format: Format, use: Use): Promise<GPUComputePipeline>[] {
  const usesNorms = isDistanceKernel(kernel) && !usesDifferences(kernel, format);
  const shader = kernelShader(formulaOf(kernel).shape, termOf(kernel, format), usesNorms, use);
  return [gpu.pipeline(GATHER), gpu.pipeline(shader)];
}

/** What becomes of a strip of rows against all the points. */
interface Strips {
  use: Use;
  /** Values in each row of a stored block. */
  stride: number;
  /** Makes the buffers that follow the panels in the shader. */
  open(top: number, tiles: number): GPUBuffer[];
  /** How many bytes of the first of them to read back after a strip, and what to do with those. */
  bytes(top: number, bottom: number): number;
  take(top: number, bytes: ArrayBuffer): void;
}

/** Blocks of kernel values K(rows, points) on the GPU, stored or multiplied by a vector. Its steps may throw a `GpuFailure`. */
export class GpuBlocks {
  private readonly buffers: Buffers;
  private readonly kernel: Kernel;
  private readonly format: Format;
  /** The `Job` of the shaders. */
  private readonly job = new Uint32Array(12);

  constructor(buffers: Buffers, kernel: Kernel, format: Format) {
    const { scale, offset = 0, linear = 0, quadratic = 0, degree = 0 } = formulaOf(kernel);
    this.buffers = buffers;
    this.kernel = kernel;
    this.format = format;
    new Float32Array(this.job.buffer).set([scale, offset, linear, quadratic]);
    this.job[4] = degree;
  }

  /** Writes K among the points, a row every `stride` values, which is a multiple of 4. */
  store(points: Selection, values: Float32Array, stride: number): Steps<void> {
    return this.sweep(points, points, {
      use: 'store',
      stride,
      open: (_, tiles) => [this.buffers.get('block', 4 * stride * TILE * tiles)],
      bytes: (top, bottom) => 4 * stride * (bottom - top),
      take: (top, bytes) => values.set(new Float32Array(bytes), top * stride),
    });
  }

  /** Σ amounts[r] K(rows[r], points[p]) for each point, where no |K| is above `largest`. They last until the next call. */
  *multiply(points: Selection, rows: Selection, amounts: Float64Array, largest: number): Steps<FixedSums> {
    const { buffers } = this;
    const [width, height] = [points.list.length, rows.list.length];
    const sums: FixedSums = { pairs: new Int32Array(), unit: unitFor(amounts.subarray(0, height), largest) };
    const scaled = new Float32Array(TILE * Math.ceil(height / TILE));
    for (let r = 0; r < height; r++) scaled[r] = amounts[r] / sums.unit;
    yield* this.sweep(points, rows, {
      use: 'multiply',
      stride: 0,
      open(top, tiles) {
        const output = buffers.get('sums', 8 * (width + TILE));
        if (top === 0) buffers.submit((commands) => commands.clearBuffer(output, 0, 8 * width));
        return [output, buffers.holding('amounts', scaled.subarray(top, top + TILE * tiles))];
      },
      bytes: (_, bottom) => (bottom === height ? 8 * width : 0),
      take: (_, bytes) => (sums.pairs = new Int32Array(bytes)),
    });
    return sums;
  }

  /** Cuts the rows into strips and each strip into pieces, which fit a buffer and a step. */
  private *sweep(points: Selection, rows: Selection, { use, stride, open, bytes, take }: Strips): Steps<void> {
    const { buffers, job } = this;
    const { gpu } = buffers;
    const [gathering, computing] = yield* awaited(Promise.all(pipelinesFor(gpu, this.kernel, this.format, use)));
    const [width, height, { quads }] = [points.list.length, rows.list.length, points.of];
    // A value takes a multiply-add for each column, and about 20 for its formula.
    const work = 4 * quads + 16;
    const pieceLength = (most: number, others: number, bytesEach: number): number => {
      const fitting = Math.min(PIECE_BYTES, gpu.bufferBytes) / Math.max(16 * quads, bytesEach);
      return TILE * Math.max(1, Math.floor(Math.min(most, fitting, gpu.stepWork / (others * work)) / TILE));
    };
    for (let top = 0, bottom = 0; top < height; top = bottom) {
      bottom = Math.min(height, top + pieceLength(MOST.rows, TILE, 4 * stride));
      const tiles = Math.ceil((bottom - top) / TILE);
      let bound: GPUBuffer[] | undefined;
      for (let left = 0, right = 0; left < width; left = right) {
        right = Math.min(width, left + pieceLength(MOST.points, TILE * tiles, 0));
        const groups = Math.ceil((right - left) / TILE);
        const wanted = right === width ? bytes(top, bottom) : 0;
        const read = yield* this.step(TILE ** 2 * groups * tiles * work, () => {
          bound ??= [gather(buffers, gathering, 'rows', rows, top, bottom), ...open(top, tiles)];
          job.set([quads, tiles, left, stride / 4], 5);
          const own = [buffers.uniform('job', job), gather(buffers, gathering, 'points', points, left, right)];
          buffers.dispatch(computing, [...own, ...bound], groups, Math.min(tiles, Math.ceil(ENOUGH_GROUPS / groups)));
          return wanted ? buffers.read(bound[1], wanted) : gpu.device.queue.onSubmittedWorkDone().then(() => undefined);
        });
        if (read) take(top, read);
      }
    }
  }

  /** A dispatch cannot be stopped, and the screen may wait for it. So steps grow only while they prove short. */
  private *step(work: number, commands: () => Promise<ArrayBuffer | undefined>): Steps<ArrayBuffer | undefined> {
    const { gpu } = this.buffers;
    const began = performance.now();
    const result = yield* awaited(gpu.checked(commands));
    const possible = (work * STEP_NS) / (1e6 * (performance.now() - began) + 1e5);
    if (possible > gpu.stepWork) gpu.stepWork = Math.min(possible, 8 * gpu.stepWork);
    else if (2 * work > gpu.stepWork) gpu.stepWork = Math.max(possible, gpu.stepWork / 2);
    return result;
  }
}
