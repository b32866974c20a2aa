// The arithmetic of the kernels, one value to a lane. scripts/wgsl.mjs translates this file for the GPU, so it keeps to
// constants, one return, and the operations that are listed there. formulaOf, in src, gives each kernel's numbers.
import { multiplyAdd, splat } from '../lanes';

/** ‖x − z‖², from x·z and the squared norms. */
export function distance<T>(product: v128, rowNorm: v128, pointNorm: v128): v128 {
  return v128.sub<T>(v128.add<T>(rowNorm, pointNorm), v128.add<T>(product, product));
}

/** Two more terms of a polynomial in f, below those that are in y. */
export function withLowerTerms<T>(y: v128, f: v128, square: v128, odd: v128, even: v128): v128 {
  return multiplyAdd<T>(y, square, multiplyAdd<T>(odd, f, even));
}

/** Rounding may have left a squared distance below 0. */
export function root<T>(u: v128): v128 {
  return v128.sqrt<T>(v128.abs<T>(u));
}

/** With e = 2^−t. Where e has stopped at its least value, 2^−limit, the polynomial must stop too. */
export function maternValue<T>(t: v128, e: v128, linear: v128, quadratic: v128, limit: v128): v128 {
  const u = v128.pmin<T>(t, limit);
  return v128.mul<T>(e, multiplyAdd<T>(multiplyAdd<T>(quadratic, u, linear), u, splat<T>(1)));
}

/** |tanh t|, with e = exp(−2 |t|). */
export function tanhSize<T>(e: v128): v128 {
  return v128.div<T>(v128.sub<T>(splat<T>(1), e), v128.add<T>(splat<T>(1), e));
}
