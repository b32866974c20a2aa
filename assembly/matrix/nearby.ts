// A narrow kernel is nearly 0 between distant points. This skips the rows that are far from a whole panel.
// A row's coordinates are `bytes` of f32, a multiple of 16 up to 512. A box is the least coordinates, then the greatest.

import { multiplyPanel } from '../kernels/block';
import { BOXES_IN_GROUP, GROUP, PANEL, Setup } from '../kernels/setup';
import { Bytes, Doubles, doubleAt, Ids, idAt, multiplyAdd, pointerAt, setDouble, setId, sumOfLanes } from '../lanes';

/** The squared distance from a point to a box, over the vectors of coordinates whose bits are set. */
function distanceToBox(point: Bytes, box: Bytes, bytes: usize, vectors: u32): f32 {
  let sum = f32x4.splat(0);
  for (; vectors; vectors &= vectors - 1) {
    const at = ctz(vectors) << 4;
    const x = v128.load(point + at);
    const outside = f32x4.sub(x, f32x4.pmin(f32x4.pmax(x, v128.load(box + at)), v128.load(box + bytes + at)));
    sum = multiplyAdd<f32>(outside, outside, sum);
  }
  return sumOfLanes<f32>(sum);
}

/** A bit for each vector of coordinates in which the box has some width. Neighbours agree on most categories. */
function wideVectors(box: Bytes, bytes: usize): u32 {
  let vectors: u32 = 0;
  for (let at: usize = 0; at < bytes; at += 16)
    vectors |= (<u32>v128.any_true(f32x4.ne(v128.load(box + at), v128.load(box + bytes + at)))) << (at >> 4);
  return vectors;
}

/**
 * `multiplyBlock`, less the pairs that are further apart than the row's reach, an f64 squared distance.
 * Each thread has 24 × (`count` + 1) bytes at `lists`.
 */
export function multiplyNearby(
  thread: i32,
  from: i32,
  to: i32,
  first: i32,
  setup: Setup,
  points: Ids,
  rows: Ids,
  count: i32,
  coefficients: Doubles,
  sums: Doubles,
  reaches: Doubles,
  coordinates: Bytes,
  bytes: usize,
  boxes: Bytes,
  lists: Bytes,
): void {
  const scratch = pointerAt(setup.scratches, thread);
  const nearCoefficients = lists + 24 * thread * (count + 1);
  const reachesLeft = nearCoefficients + ((count + 1) << 3);
  const nearRows = reachesLeft + ((count + 1) << 3);
  const nearGroup = nearRows + ((count + 1) << 2);
  for (let group = first + from; group < first + to; group += GROUP) {
    let box = boxes + (group / GROUP) * BOXES_IN_GROUP * 2 * bytes;
    const wide = wideVectors(box, bytes);
    const flat = ~wide & (<u32>-1 >> (32 - (bytes >> 4)));
    let candidates = 0;
    for (let r = 0; r < count; r++) {
      setId(nearGroup, candidates, r);
      const point = coordinates + idAt(rows, r) * bytes;
      // Where the group is flat, each of its panels is as far away as it is.
      let left = doubleAt(reaches, r);
      if (flat) left -= inline.always(distanceToBox(point, box, bytes, flat));
      setDouble(reachesLeft, candidates, left);
      candidates += <i32>(inline.always(distanceToBox(point, box, bytes, wide)) < left);
    }
    for (let p = group; candidates && p < min(group + GROUP, first + to); p += PANEL) {
      box += 2 * bytes;
      let near = 0;
      for (let k = 0; k < candidates; k++) {
        const r = idAt(nearGroup, k);
        const row = idAt(rows, r);
        setId(nearRows, near, row);
        setDouble(nearCoefficients, near, doubleAt(coefficients, r));
        near += <i32>(
          (inline.always(distanceToBox(coordinates + row * bytes, box, bytes, wide)) < doubleAt(reachesLeft, k))
        );
      }
      if (near)
        multiplyPanel(
          setup,
          scratch,
          points + (p << 2),
          min(PANEL, first + to - p),
          nearRows,
          near,
          nearCoefficients,
          sums + (p << 3),
        );
    }
  }
}
