import { awaited, type Steps } from '../../core/steps.ts';
import { STEP_NS } from '../../engine/costs.ts';
import { usesDifferences, valueError } from '../accuracy.ts';
import { formulaOf, termOf } from '../evaluation/setup.ts';
import { isDistanceKernel, type Kernel } from '../kernel.ts';
import type { Format } from '../rows.ts';
import type { Buffers } from './buffers.ts';
import { gather, type Selection } from './rows.ts';
import { FRACTION, GATHER, kernelShader, TILE } from './shaders.ts';

/** The most in one panel or one strip of a block. */
const PIECE_BYTES = 2 ** 26;
/** With fewer workgroups than this, a large GPU is partly idle. */
const ENOUGH_GROUPS = 2048;
/** The most rows of a piece. Their points are then gathered only once in a few thousand uses. */
const MOST_ROWS = 4096;

/** The size of the rounding error in one term of a product, which also rounds its amount and adds it to seven others. */
export function termError(kernel: Kernel, format: Format, norm?: number): number {
  return 1.5 * valueError(kernel, format, norm);
}

/** Blocks of kernel values K(rows, points) on the GPU, stored or multiplied by a vector. Its steps may throw a `GpuFailure`. */
export class GpuBlocks {
  private readonly buffers: Buffers;
  private readonly pipelines: Promise<GPUComputePipeline[]>;
  /** The `Job` of the shaders. */
  private readonly job = new Uint32Array(12);

  /** Starts to compile its shaders. */
  constructor(buffers: Buffers, kernel: Kernel, format: Format) {
    const { shape, scale, offset = 0, linear = 0, quadratic = 0, degree = 0 } = formulaOf(kernel);
    const usesNorms = isDistanceKernel(kernel) && !usesDifferences(kernel, format);
    const uses = (['store', 'multiply'] as const).map((use) =>
      kernelShader(shape, termOf(kernel, format), usesNorms, use),
    );
    this.buffers = buffers;
    this.pipelines = Promise.all([GATHER, ...uses].map((code) => buffers.gpu.pipeline(code)));
    this.pipelines.catch(() => {});
    new Float32Array(this.job.buffer).set([scale, offset, linear, quadratic]);
    this.job[4] = degree;
  }

  /** Writes K among the points, a row every `stride` values, which is a multiple of 4. */
  *store(points: Selection, values: Float32Array, stride: number): Steps<void> {
    const { buffers } = this;
    const [gathering, storing] = yield* awaited(this.pipelines);
    const { length } = points.list;
    let panel: GPUBuffer | undefined;
    for (let top = 0, end = 0; top < length; top = end) {
      end = Math.min(length, top + this.pieceLength(points, length, 4 * stride));
      const strip = yield* this.step(points, (end - top) * length, () => {
        panel ??= gather(buffers, gathering, 'points', points, 0, length);
        const rows = end - top === length ? panel : gather(buffers, gathering, 'rows', points, top, end);
        const tiles = Math.ceil((end - top) / TILE);
        const output = buffers.get('block', 4 * stride * TILE * tiles);
        const job = this.jobOf(points, tiles, 0, stride / 4);
        buffers.dispatch(storing, [job, panel, rows, output], Math.ceil(length / TILE), tiles);
        return buffers.read(output, 4 * stride * (end - top));
      });
      values.set(new Float32Array(strip), top * stride);
    }
  }

  /**
   * Σ amounts[r] K(rows[r], points[p]) for each point, where no |K| is above `largest`.
   */
  *multiply(points: Selection, rows: Selection, amounts: Float64Array, largest: number): Steps<Product> {
    const { buffers } = this;
    const [gathering, , multiplying] = yield* awaited(this.pipelines);
    const [width, height] = [points.list.length, rows.list.length];
    const unit = unitOf(amounts.subarray(0, height), largest);
    const scaled = new Float32Array(TILE * Math.ceil(height / TILE));
    for (let r = 0; r < height; r++) scaled[r] = amounts[r] / unit;
    const bytes = 8 * TILE * Math.ceil(width / TILE);
    const tall = this.pieceLength(rows, TILE, 0, MOST_ROWS);
    let sums: ArrayBuffer | undefined;
    for (let top = 0; top < height; top += tall) {
      const bottom = Math.min(height, top + tall);
      const tiles = Math.ceil((bottom - top) / TILE);
      let bound: GPUBuffer[] | undefined;
      for (let left = 0, right = 0; left < width; left = right) {
        right = Math.min(width, left + this.pieceLength(points, TILE * tiles, 0));
        sums = yield* this.step(points, (right - left) * TILE * tiles, async () => {
          const output = buffers.get('sums', bytes);
          if (top + left === 0) buffers.submit((commands) => commands.clearBuffer(output, 0, bytes));
          bound ??= [
            gather(buffers, gathering, 'rows', rows, top, bottom),
            output,
            buffers.holding('amounts', scaled.subarray(top, top + TILE * tiles)),
          ];
          const panel = gather(buffers, gathering, 'points', points, left, right);
          const groups = Math.ceil((right - left) / TILE);
          const job = this.jobOf(points, tiles, left, 0);
          buffers.dispatch(
            multiplying,
            [job, panel, ...bound],
            groups,
            Math.min(tiles, Math.ceil(ENOUGH_GROUPS / groups)),
          );
          return buffers.read(output, bottom === height && right === width ? bytes : 8);
        });
      }
    }
    return { fixed: new Int32Array(sums as ArrayBuffer, 0, 2 * width), unit };
  }

  private jobOf({ of: { quads } }: Selection, tiles: number, first: number, stride: number): GPUBuffer {
    this.job.set([quads, tiles, first, stride], 5);
    return this.buffers.uniform('job', this.job);
  }

  /** How many rows, in whole tiles, to take against `others` in one step. Each has `bytes` of output. */
  private pieceLength({ of: { quads } }: Selection, others: number, bytes: number, most = 2 ** 20): number {
    const { stepWork, bufferBytes } = this.buffers.gpu;
    const fitting = Math.min(PIECE_BYTES, bufferBytes) / Math.max(16 * quads, bytes);
    return TILE * Math.max(1, Math.floor(Math.min(most, fitting, stepWork / (others * workOf(quads))) / TILE));
  }

  /** A dispatch cannot be stopped, and the screen may wait for it. So steps grow only while they prove short. */
  private *step<Result>({ of: { quads } }: Selection, values: number, commands: () => Promise<Result>): Steps<Result> {
    const { gpu } = this.buffers;
    const began = performance.now();
    const result = yield* awaited(gpu.checked(commands));
    const possible = (values * workOf(quads) * STEP_NS) / (1e6 * (performance.now() - began) + 1e5);
    if (possible > gpu.stepWork) gpu.stepWork = Math.min(possible, 8 * gpu.stepWork);
    else if (2 * values * workOf(quads) > gpu.stepWork) gpu.stepWork = Math.max(possible, gpu.stepWork / 2);
    return result;
  }
}

/** A value's cost in multiply-adds: one for each column, and about 20 for its formula. */
export function workOf(quads: number): number {
  return 4 * quads + 16;
}

/** The sums of a product, each `unit` × (whole + rest / FRACTION). They last until the next use of the GPU's buffers. */
export interface Product {
  fixed: Int32Array;
  unit: number;
}

/** Adds the k-th sum to sums[places[k]], or else to sums[k]. */
export function addProduct({ fixed, unit }: Product, sums: Float64Array, places?: Uint32Array): void {
  for (let k = 0; 2 * k < fixed.length; k++) {
    sums[places ? places[k] : k] += unit * (fixed[2 * k] + fixed[2 * k + 1] / FRACTION);
  }
}

/** A power of two in which no sum can overflow. */
function unitOf(amounts: Float64Array, largest: number): number {
  let total = Number.MIN_VALUE * 2 ** 100;
  for (let k = 0; k < amounts.length; k++) total += Math.abs(amounts[k]);
  return 2 ** (Math.ceil(Math.log2(total * (largest || 1))) - 30);
}
