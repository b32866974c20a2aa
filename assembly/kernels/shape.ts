// From a tile of sums to a tile of kernel values. The arithmetic that the GPU shares is in formulas.ts.
import { Bytes, Ids, idAt, loadSplat, multiplyAdd, splat } from '../lanes';
import { distance, maternValue, root, tanhSize, withLowerTerms } from './formulas';
import { Setup, Shape, TILE_BYTES } from './setup';

/** Writes scale × sums + offset, as T, and returns the next place. */
function storeArguments<D, T>(to: Bytes, sums: v128, scale: v128, offset: v128): Bytes {
  if (sizeof<T>() > sizeof<D>()) {
    const high = v128.shuffle<i64>(sums, sums, 1, 1);
    v128.store(to, multiplyAdd<T>(f64x2.convert_low_i32x4_s(sums), scale, offset));
    v128.store(to, multiplyAdd<T>(f64x2.convert_low_i32x4_s(high), scale, offset), 16);
    return to + 32;
  }
  v128.store(to, multiplyAdd<T>(isInteger<D>() ? f32x4.convert_i32x4_s(sums) : sums, scale, offset));
  return to + 16;
}

/** Turns `sums`, whose rows are `stride` bytes, into the shape's arguments. */
export function toArguments<D, T>(
  setup: Setup,
  sums: Bytes,
  rows: Ids,
  count: i32,
  stride: usize,
  norms: Bytes,
  to: Bytes,
): void {
  const scale = splat<T>(setup.scale);
  const offset = splat<T>(setup.offset);
  const end = sums + count * stride;
  if (!setup.usesNorms) {
    do {
      to = storeArguments<D, T>(to, v128.load(sums), scale, offset);
      to = storeArguments<D, T>(to, v128.load(sums, 16), scale, offset);
      sums += 32;
    } while (sums < end);
    return;
  }
  const rowNorms = setup.rowNorms;
  do {
    const norm = loadSplat<D>(rowNorms + idAt(rows, 0) * sizeof<D>());
    let at = norms;
    do {
      to = storeArguments<D, T>(to, distance<D>(v128.load(sums), norm, v128.load(at)), scale, offset);
      to = storeArguments<D, T>(to, distance<D>(v128.load(sums, 16), norm, v128.load(at, 16)), scale, offset);
      sums += 32;
      at += 32;
    } while (at < norms + stride);
    rows += 4;
  } while (sums < end);
}

/** c[k] + c[k + 1] f, from a table of T. */
function pairOfTerms<T>(table: Bytes, k: usize, f: v128): v128 {
  return multiplyAdd<T>(loadSplat<T>(table + (k + 1) * sizeof<T>()), f, loadSplat<T>(table + k * sizeof<T>()));
}

/** Splits −|u| into a whole n and a rest f, with |f| ≤ ½. n goes to `to` as exponent bits. */
function splitExponent<T>(from: Bytes, bytes: usize, to: Bytes, rests: Bytes, constants: Bytes): void {
  const sign = loadSplat<T>(constants);
  const least = loadSplat<T>(constants + sizeof<T>());
  const rounder = loadSplat<T>(constants + 2 * sizeof<T>());
  const end = from + bytes;
  do {
    const x = v128.pmax<T>(v128.or(v128.load(from), sign), least);
    const n = v128.add<T>(x, rounder);
    v128.store(to, sizeof<T>() == 4 ? i32x4.shl(n, 23) : i64x2.shl(n, 52));
    v128.store(rests, v128.sub<T>(x, v128.sub<T>(n, rounder)));
    from += 16;
    rests += 16;
    to += 16;
  } while (from < end);
}

/**
 * 2^−|u| = 2ⁿ × 2^f, in two loops because a core overlaps short ones better. `rests` is room for f, and may be `from`.
 * The constants are −0, the least exponent, the number whose addition rounds to a whole, and a polynomial for 2^f. They
 * are loaded, and hot loops are `do … while`, because Node 20 would otherwise rebuild them in every iteration.
 */
function decay<T>(from: Bytes, bytes: usize, to: Bytes, rests: Bytes, constants: Bytes): void {
  splitExponent<T>(from, bytes, to, rests, constants);
  const table = constants + 3 * sizeof<T>();
  const c0 = loadSplat<T>(table);
  const c1 = loadSplat<T>(table + sizeof<T>());
  const c2 = loadSplat<T>(table + 2 * sizeof<T>());
  const c3 = loadSplat<T>(table + 3 * sizeof<T>());
  const c4 = loadSplat<T>(table + 4 * sizeof<T>());
  const c5 = loadSplat<T>(table + 5 * sizeof<T>());
  const c6 = loadSplat<T>(table + 6 * sizeof<T>());
  const end = rests + bytes;
  do {
    const f = v128.load(rests);
    const square = v128.mul<T>(f, f);
    let y = c6;
    if (sizeof<T>() == 8) {
      y = multiplyAdd<T>(loadSplat<T>(table + 12 * sizeof<T>()), square, pairOfTerms<T>(table, 10, f));
      y = multiplyAdd<T>(multiplyAdd<T>(y, square, pairOfTerms<T>(table, 8, f)), square, pairOfTerms<T>(table, 6, f));
    }
    y = inline.always(withLowerTerms<T>(y, f, square, c5, c4));
    y = inline.always(withLowerTerms<T>(y, f, square, c3, c2));
    y = inline.always(withLowerTerms<T>(y, f, square, c1, c0));
    v128.store(to, i32x4.add(y, v128.load(to)));
    rests += 16;
    to += 16;
  } while (rests < end);
}

/** u^degree, by squaring from the highest bit down. */
function power<T>(from: Bytes, bytes: usize, to: Bytes, degree: i32): void {
  for (let at: usize = 0; at < bytes; at += 16) v128.store(to + at, degree ? v128.load(from + at) : splat<T>(1));
  for (let bit = 30 - clz(degree); bit >= 0; bit--) {
    const odd = (degree >> bit) & 1;
    for (let at: usize = 0; at < bytes; at += 16) {
      const y = v128.load(to + at);
      const square = v128.mul<T>(y, y);
      v128.store(to + at, odd ? v128.mul<T>(square, v128.load(from + at)) : square);
    }
  }
}

function matern<T>(setup: Setup, from: Bytes, bytes: usize, to: Bytes): void {
  for (let at = from; at < from + bytes; at += 16) v128.store(at, root<T>(v128.load(at)));
  decay<T>(from, bytes, to, from + TILE_BYTES, setup.constants);
  const linear = splat<T>(setup.linear);
  const quadratic = splat<T>(setup.quadratic);
  const limit = v128.abs<T>(loadSplat<T>(setup.constants + sizeof<T>()));
  for (let at: usize = 0; at < bytes; at += 16) {
    v128.store(
      to + at,
      inline.always(maternValue<T>(v128.load(from + at), v128.load(to + at), linear, quadratic, limit)),
    );
  }
}

function tanh<T>(setup: Setup, from: Bytes, bytes: usize, to: Bytes): void {
  decay<T>(from, bytes, to, from + TILE_BYTES, setup.constants);
  for (let at: usize = 0; at < bytes; at += 16) {
    const u = v128.load(from + at);
    const sign = v128.xor(u, v128.abs<T>(u));
    v128.store(to + at, v128.or(sign, inline.always(tanhSize<T>(v128.load(to + at)))));
  }
}

/**
 * Shapes the arguments, which it may overwrite like the tile after them, and returns where the kernel values are:
 * `spare` or `from`.
 */
export function shape<T>(setup: Setup, from: Bytes, bytes: usize, spare: Bytes): Bytes {
  if (setup.shape == Shape.Identity) return from;
  if (setup.shape == Shape.Decay) decay<T>(from, bytes, spare, from, setup.constants);
  else if (setup.shape == Shape.Power) power<T>(from, bytes, spare, setup.degree);
  else if (setup.shape == Shape.Matern) matern<T>(setup, from, bytes, spare);
  else tanh<T>(setup, from, bytes, spare);
  return spare;
}
