import type { Arena } from '../../engine/memory/arena.ts';
import type { Pointer } from '../../engine/memory/heap.ts';
import { writeStruct } from '../../engine/wasm/struct.ts';
import { LANE, LINES, SETUP, SHAPE, STORAGE, TERM } from '../../generated/layouts.ts';
import { usesDifferences } from '../accuracy.ts';
import { isDistanceKernel, type Kernel } from '../kernel.ts';
import { type Format, laneBytes, type Rows } from '../rows.ts';

/**
 * A sign bit, the least exponent, the number whose addition rounds to a whole, and a polynomial for 2^f on [−½, ½].
 * Its error is smooth, and so adds up where roundings cancel. It must be far below them: 3e-9 in float32.
 */
export const DECAY_32 = [
  -0,
  -80,
  1.5 * 2 ** 23,
  1,
  Math.LN2,
  0.24022648,
  0.0555036,
  0.009618506,
  0.0013390807,
  1.5326473e-4,
];
const DECAY_64 = [-0, -900, 1.5 * 2 ** 52, 1];
for (let k = 1; k <= 12; k++) DECAY_64.push((DECAY_64[k + 2] * Math.LN2) / k);

/** A kernel as shape(scale × sum + offset), where the sum is a product or a distance. Shapes work in powers of 2. */
export interface Formula {
  shape: keyof typeof SHAPE;
  scale: number;
  offset?: number;
  degree?: number;
  linear?: number;
  quadratic?: number;
  decay?: number;
}

export function formulaOf(kernel: Kernel): Formula {
  const { LOG2E, LN2 } = Math;
  switch (kernel.type) {
    case 'polynomial':
      return { shape: 'power', scale: kernel.gamma, offset: kernel.coef0, degree: kernel.degree };
    case 'rbf':
    case 'laplacian':
      return { shape: 'decay', scale: kernel.gamma * LOG2E };
    case 'sigmoid':
      return { shape: 'tanh', scale: 2 * LOG2E * kernel.gamma, offset: 2 * LOG2E * kernel.coef0 };
    case 'matern':
      return {
        shape: 'matern',
        scale: 2 * kernel.smoothness * kernel.gamma * LOG2E ** 2,
        linear: kernel.smoothness > 1 ? LN2 : 0,
        quadratic: kernel.smoothness > 2 ? LN2 ** 2 / 3 : 0,
      };
    case 'subsequence':
      return { shape: 'identity', scale: 1, degree: kernel.length, decay: kernel.decay };
    default:
      return { shape: 'identity', scale: 1 };
  }
}

/** What is summed over the columns. */
export type Term = keyof typeof TERM;

export function termOf(kernel: Kernel, format: Format): Term {
  if (kernel.type === 'laplacian') return 'absoluteDifference';
  return usesDifferences(kernel, format) ? 'squaredDifference' : 'product';
}

function panelBytes({ storage, lane, words, longest }: Rows, degree: number): number {
  if (storage === 'text') return 32 * (longest + 1) * (degree + 1);
  if (lane === 'binary') return 0;
  if (storage === 'sparse') return 32 * laneBytes(lane) * (1 + Math.min(words, 32 * longest));
  return storage === 'dense' ? 32 * laneBytes(lane) * words : 0;
}

/** Writes what the passes need to evaluate the kernel between two sets of rows, with scratch memory for each thread. */
export function writeSetup(arena: Arena, threads: number, kernel: Kernel, format: Format, points: Rows): Pointer {
  const { rows, valueBytes } = format;
  const { shape, scale, offset = 0, degree = 0, linear = 0, quadratic = 0, decay = 0 } = formulaOf(kernel);
  // What must start as zeros: the table of lines of sparse rows, or the whole panel of binary rows.
  const zeros = rows.storage === 'sparse' ? rows.words * (rows.lane === 'binary' ? 32 : 4) : 0;
  const end = LINES + 64 * Math.ceil(zeros / 64);
  const panelOffset = rows.lane === 'binary' ? LINES : end;
  const scratches = arena.array(Uint32Array, threads);
  for (let thread = 0; thread < threads; thread++) {
    scratches[thread] = arena.bytes(end + panelBytes(points, degree));
    if (zeros) arena.view(Float64Array, scratches[thread] + LINES, (end - LINES) / 8).fill(0);
  }
  // Binary rows are looked up in a table, which is made in float64.
  const table = rows.lane === 'binary' ? arena.bytes(2048) : 0;
  const constants =
    valueBytes === 4 && !table ? arena.copy(Float32Array, DECAY_32) : arena.copy(Float64Array, DECAY_64);
  return writeStruct(arena, SETUP, {
    scale: scale * (rows.unit ?? 1) ** 2,
    offset,
    linear,
    quadratic,
    decay,
    degree,
    shape: SHAPE[shape],
    storage: STORAGE[rows.storage],
    lane: LANE[rows.lane],
    valueBytes,
    term: TERM[termOf(kernel, format)],
    rowStarts: rows.starts,
    rowNorms: rows.norms,
    pointStarts: points.starts,
    pointNorms: points.norms,
    usesNorms: isDistanceKernel(kernel) && !usesDifferences(kernel, format),
    scratches,
    constants,
    panelOffset,
    table,
  });
}
