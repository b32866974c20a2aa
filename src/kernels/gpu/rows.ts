import { awaited, type Steps } from '../../core/steps.ts';
import type { Matrix } from '../../data/features.ts';
import type { ThreadPool } from '../../engine/threads/thread-pool.ts';
import type { Layout } from '../packing/layout.ts';
import { narrowRows, packRows } from '../packing/pack.ts';
import type { Format } from '../rows.ts';
import type { Buffers } from './buffers.ts';
import { TILE } from './shaders.ts';

/** Rows are packed and sent this many values at a time, so that no second copy of them all is made here. */
const VALUES_IN_A_BATCH = 2 ** 20;

/** Rows on the GPU, dense and in float32. Each is `quads` vectors, of which the last begins with its norm. */
export interface GpuRows {
  /** For the estimates of errors. Its pointers are void. */
  format: Format;
  quads: number;
  /** Runs of rows that each fit one buffer, with the `Part` of the gathering shader. */
  parts: { part: GPUBuffer; stored: GPUBuffer }[];
}

/** Sends rows to the GPU, centred and scaled as the layout says. The buffers must hold no others. */
export function* upload(pool: ThreadPool, buffers: Buffers, given: Layout, x: Matrix): Steps<GpuRows> {
  const { gpu } = buffers;
  const layout: Layout = { ...given, lane: 'float64', sparse: false };
  const quads = Math.ceil(layout.width / 4) + 1;
  const inPart = Math.floor(gpu.bufferBytes / (16 * quads));
  const inBatch = Math.min(x.rows, Math.ceil(VALUES_IN_A_BATCH / (4 * quads)));
  const batch = new Float32Array(4 * quads * inBatch);
  const parts: GpuRows['parts'] = [];
  const arena = pool.engine.arena();
  let format: Format | undefined;
  try {
    for (let from = 0, to = 0; from < x.rows; from = to) {
      const first = from - (from % inPart);
      const count = Math.min(inPart, x.rows - first);
      to = Math.min(from + inBatch, first + count);
      arena.release();
      const rows = narrowRows(pool, arena, (yield* packRows(pool, arena, layout, x, from, to)).rows, layout.absolute);
      const values = arena.view(Float32Array, arena.view(Uint32Array, rows.starts, 1)[0], rows.count * rows.words);
      spread(values, arena.view(Float32Array, rows.norms, rows.count), batch, 4 * quads);
      const largestNorm = Math.max(rows.largestNorm, format?.rows.largestNorm ?? 0);
      format = { rows: { ...rows, count: to, largestNorm }, valueBytes: 4 };
      const send = (): void => {
        if (from === first) {
          const part = buffers.uniform(`part from ${first}`, Uint32Array.of(first, count, quads));
          parts.push({ part, stored: buffers.get(`rows from ${first}`, 16 * quads * count) });
        }
        const { stored } = parts[parts.length - 1];
        gpu.device.queue.writeBuffer(stored, 16 * quads * (from - first), batch, 0, 4 * quads * rows.count);
        // Otherwise WebGPU keeps a copy of every batch until the first dispatch.
        gpu.device.queue.submit([]);
      };
      yield* awaited(gpu.checked(send));
    }
  } finally {
    arena.release();
  }
  return { format: format as Format, quads, parts };
}

function spread(values: Float32Array, norms: Float32Array, to: Float32Array, stride: number): void {
  const width = values.length / norms.length;
  for (let row = 0; row < norms.length; row++) {
    to.set(values.subarray(row * width, (row + 1) * width), row * stride);
    to[(row + 1) * stride - 4] = norms[row];
  }
}

/** Some of the rows on the GPU, by their numbers. */
export interface Selection {
  of: GpuRows;
  list: Uint32Array;
}

/** Copies the selected rows from `from` up to `to` into a panel. Its last tile is filled up with the first of them. */
export function gather(
  buffers: Buffers,
  pipeline: GPUComputePipeline,
  name: string,
  { of: { quads, parts }, list }: Selection,
  from: number,
  to: number,
): GPUBuffer {
  const ids = new Uint32Array(TILE * Math.ceil((to - from) / TILE)).fill(list[from], to - from);
  ids.set(list.subarray(from, to));
  const [listed, panel] = [buffers.holding('list', ids), buffers.get(`panel of ${name}`, 16 * quads * ids.length)];
  for (const { part, stored } of parts)
    buffers.dispatch(pipeline, [part, stored, listed, panel], ids.length / 32, Math.ceil(quads / 4));
  return panel;
}
