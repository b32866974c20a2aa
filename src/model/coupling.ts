/** Keeps a certain pair from making the system singular. */
const LEAST = 1e-7;

/**
 * Class probabilities p from pairwise ones, by the second method of Wu, Lin and Weng (2004):
 *
 *     minimise ½ pᵀQp = ½ Σᵢ<ⱼ (rⱼᵢ pᵢ − rᵢⱼ pⱼ)²  subject to Σp = 1,  where rᵢⱼ = P(i | i or j).
 *
 * It stops where LIBSVM does, so that one model gives the same probabilities in both.
 * `wins` holds each pair's P(later class), and `scratch` has room for classes × (classes + 1) numbers.
 */
export function couple(wins: Float64Array, p: Float64Array, scratch: Float64Array): void {
  const count = p.length;
  if (count === 2) {
    p[0] = 1 - wins[0];
    p[1] = wins[0];
    return;
  }
  const Q = scratch.fill(0);
  const Qp = scratch.subarray(count * count);
  for (let i = 0, pair = 0; i < count; i++) {
    for (let j = i + 1; j < count; j++) {
      const later = Math.min(Math.max(wins[pair++], LEAST), 1 - LEAST);
      Q[i * count + i] += later * later;
      Q[j * count + j] += (1 - later) * (1 - later);
      Q[i * count + j] = Q[j * count + i] = -later * (1 - later);
    }
  }
  p.fill(1 / count);
  for (let sweep = 0; sweep < Math.max(100, count); sweep++) {
    let pQp = 0;
    for (let i = 0; i < count; i++) {
      let sum = 0;
      for (let j = 0; j < count; j++) sum += Q[i * count + j] * p[j];
      Qp[i] = sum;
      pQp += p[i] * sum;
    }
    // At the optimum every (Qp)ᵢ equals pᵀQp.
    if (Qp.every((value) => Math.abs(value - pQp) < 0.005 / count)) return;
    for (let i = 0; i < count; i++) {
      const step = (pQp - Qp[i]) / Q[i * count + i];
      const shrink = 1 / (1 + step);
      pQp = (pQp + step * (step * Q[i * count + i] + 2 * Qp[i])) * shrink * shrink;
      p[i] += step;
      for (let j = 0; j < count; j++) {
        Qp[j] = (Qp[j] + step * Q[i * count + j]) * shrink;
        p[j] *= shrink;
      }
    }
  }
}
