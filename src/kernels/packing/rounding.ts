import type { Arena } from '../../engine/memory/arena.ts';
import type { ThreadPool } from '../../engine/threads/thread-pool.ts';
import { program } from '../../generated/matrix.ts';
import type { Format, Rows } from '../rows.ts';

/** A copy of dense float64 rows in 16 bits, whose products are up to twice as fast and good to about five digits. */
export function roundRows(pool: ThreadPool, arena: Arena, exact: Rows): Format | undefined {
  const { count, words: width } = exact;

  const wasm = pool.engine.load(program);
  const [values] = arena.view(Uint32Array, exact.starts, 1);
  const units = arena.array(Float64Array, count);
  pool.run(wasm.measureUnits, count, 256, count * width, values, width, units.byteOffset);
  const unit = Math.sqrt(units.reduce((most, square) => Math.max(most, square), 0));
  if (!(unit > 1e-100)) return undefined;
  const words = 2 * Math.ceil(width / 4);
  const start = arena.bytes(4 * words * count);
  const norms = arena.bytes(4 * count);
  pool.run(wasm.roundRows, count, 256, 2 * count * width, values, width, 1 / unit, start, norms);
  const starts = arena.array(Uint32Array, count + 1);
  for (let row = 0; row <= count; row++) starts[row] = start + 4 * words * row;
  const rows: Rows = {
    ...exact,
    lane: 'rounded',
    unit,
    starts: starts.byteOffset,
    norms,
    words,
    longest: words,
    average: words,
  };
  return { rows, valueBytes: 4 };
}
