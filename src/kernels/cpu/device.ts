import { MaxMarginError } from '../../core/errors.ts';
import type { Steps } from '../../core/steps.ts';
import type { Features } from '../../data/features.ts';
import { ROUNDED_FROM, SMALL_PROBLEM } from '../../engine/costs.ts';
import type { Arena } from '../../engine/memory/arena.ts';
import type { ThreadPool } from '../../engine/threads/thread-pool.ts';
import { program as kernels } from '../../generated/kernels.ts';
import { program as matrix } from '../../generated/matrix.ts';
import { largestValue, valueError } from '../accuracy.ts';
import { Blocks } from '../evaluation/blocks.ts';
import { type PairFunction, pairFunction } from '../evaluation/custom.ts';
import { nanosecondsPerValue } from '../evaluation/evaluator.ts';
import type { Kernel } from '../kernel.ts';
import type { Device, PackedPoints, Use } from '../matrix.ts';
import { type Formats, packData } from '../packing/data.ts';
import { findDuplicates, orderByLength } from '../packing/duplicates.ts';
import { centreByColumn, type Layout } from '../packing/layout.ts';
import { roundRows } from '../packing/rounding.ts';
import type { Format, Rows } from '../rows.ts';
import { CpuMatrix } from './cpu-matrix.ts';
import { withIndexOrder } from './inverted-index.ts';
import { isNarrow, type KdTree, sortIntoTree } from './kd-tree.ts';
import { Neighbourhood } from './neighbourhood.ts';

export interface CpuData extends PackedPoints, Formats {
  /** Of numeric rows. */
  layout?: Layout;
  rounded?: Format;
  /** Present when a task's kernel is narrow, with the gammas that are. The packed rows are then in its order. */
  tree?: KdTree;
  narrowGammas: number[];
  custom?: PairFunction;
}

/** With this few points, or a tolerance this small, starting in float32 saves nothing. */
const FEW_POINTS = 128;
const FINE_TOLERANCE = 1e-5;

function* pack(pool: ThreadPool, arena: Arena, x: Features, uses: Use[], centreLinear: boolean): Steps<CpuData> {
  const [{ kernel }] = uses;
  // Workers start while the rows are packed.
  if (kernel.type !== 'custom') pool.expect(uses.reduce((sum, { rows }) => sum + 0.2 * rows ** 2, 0));
  const { exact, fast, basis } = yield* packData(pool, arena, kernel, x, { centreLinear });
  const order = orderByLength(arena, exact.rows);
  const { layout } = basis;
  const data: CpuData = { exact, fast, layout, order, narrowGammas: [], custom: pairFunction(kernel, x, x) };
  if (uses.some(({ rows }) => rows > SMALL_PROBLEM)) data.duplicates = yield* findDuplicates(pool, arena, exact.rows);
  if (kernel.type === 'linear' && layout) data.centre = centreByColumn(layout);
  for (const gamma of new Set(uses.flatMap(({ kernel }) => (kernel.type === 'rbf' ? [kernel.gamma] : [])))) {
    if (yield* isNarrow(pool, gamma, data)) data.narrowGammas.push(gamma);
  }
  if (data.narrowGammas.length > 0) return { ...data, ...(yield* sortIntoTree(pool, arena, data)) };
  if (uses.some((use) => gainsByRounding(use, exact.rows))) data.rounded = roundRows(pool, arena, exact.rows);
  if (fast) data.fast = withIndexOrder(pool, arena, kernel, fast);
  return data;
}

/** On short rows 16 bits save a little on each value, which must pay for recomputing the sums at the end of each fit. */
function gainsByRounding({ rows, fits }: Use, { storage, lane, words }: Rows): boolean {
  const fewest = rows > 2 * SMALL_PROBLEM && fits === 1 ? ROUNDED_FROM.columnsInLargeFit : ROUNDED_FROM.columns;
  return storage === 'dense' && lane === 'float64' && words >= fewest;
}

/** From the quickest format that is likely to give the answer up to float64. */
function formatsFor(use: Use, { exact, fast, rounded }: CpuData, largest: number): Format[] {
  const { kernel, tolerance, rows } = use;
  if (!fast || rows <= FEW_POINTS || tolerance < FINE_TOLERANCE) return [exact];
  const formats = valueError(kernel, fast) < 1e-3 * largest ? [fast, exact] : [exact];
  const isFineEnough = rounded && valueError(kernel, rounded) < 0.02 * tolerance * largest;
  return isFineEnough && gainsByRounding(use, exact.rows) ? [rounded, ...formats] : formats;
}

function checkedLargest(kernel: Kernel, norm: number): number {
  const largest = largestValue(kernel, norm);
  if (largest < 1e140) return largest;
  const cure = kernel.type === 'polynomial' ? 'Scale the data, or lower the degree or gamma.' : 'Scale the data.';
  throw new MaxMarginError(
    'overflow',
    `The ${kernel.type} kernel overflows on this data: its values are too large for double precision. ${cure}`,
  );
}

/** Kernel values from WebAssembly, on this machine's threads. */
export const cpu: Device<CpuData> = {
  programs: [kernels, matrix],
  pack,
  nanoseconds: ({ exact, fast = exact }, kernel) => nanosecondsPerValue(kernel, fast),
  open(pool, data, use, given, memory) {
    const { kernel } = use;
    const { tree, exact, custom } = data;
    const largest = checkedLargest(kernel, exact.rows.largestNorm);
    const rows = tree ? given.map((row) => tree.places[row]) : given;
    const isNarrow = tree !== undefined && kernel.type === 'rbf' && data.narrowGammas.includes(kernel.gamma);
    return formatsFor(use, data, largest).map((format) => {
      const arena = pool.engine.arena();
      const blocks = new Blocks(pool, arena, kernel, format, format.rows, custom);
      const [error, isRounded] = [valueError(kernel, format), format === data.rounded];
      const traits = { nanoseconds: blocks.nanoseconds, largest, error, isRounded, isNarrow };
      const neighbourhood = isNarrow ? new Neighbourhood(blocks, tree, kernel.gamma) : undefined;
      return new CpuMatrix({ blocks, traits, neighbourhood }, arena, arena.copy(Uint32Array, rows), memory);
    });
  },
};
