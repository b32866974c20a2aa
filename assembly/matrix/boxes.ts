// The boxes that nearby.ts reads.
import { BOXES_IN_GROUP, GROUP, PANEL } from '../kernels/setup';
import { Bytes, Ids, idAt, Pointers, pointerAt, setId } from '../lanes';

/** Writes rows of f32 or of 16-bit pairs, dense or sparse, as coordinates. */
export function toCoordinates(
  _thread: i32,
  from: i32,
  to: i32,
  starts: Pointers,
  sparse: i32,
  integer: i32,
  coordinates: Bytes,
  bytes: usize,
): void {
  for (let row = from; row < to; row++) {
    const target = coordinates + row * bytes;
    const start = pointerAt(starts, row);
    for (let at: usize = 0; at < bytes; at += 16) v128.store(target + at, f32x4.splat(0));
    for (let at = start; at < pointerAt(starts, row + 1); at += sparse ? 8 : 4) {
      const word = sparse ? at + 4 : at;
      const place = target + ((sparse ? load<usize>(at) : at - start) << integer);
      store<f32>(place, integer ? <f32>load<i16>(word) : load<f32>(word));
      if (integer) store<f32>(place, <f32>load<i16>(word, 2), 4);
    }
  }
}

function enclose(coordinates: Bytes, bytes: usize, points: Ids, count: i32, box: Bytes): void {
  for (let k = 0; k < count; k++) {
    const point = coordinates + idAt(points, k) * bytes;
    for (let at: usize = 0; at < bytes; at += 16) {
      const x = v128.load(point + at);
      v128.store(box + at, k ? f32x4.pmin(x, v128.load(box + at)) : x);
      v128.store(box + bytes + at, k ? f32x4.pmax(x, v128.load(box + bytes + at)) : x);
    }
  }
}

/** Puts first the points in the lower half of their box's longest side, and returns how many they are. */
export function splitBox(coordinates: Bytes, bytes: usize, points: Ids, count: i32, box: Bytes): i32 {
  enclose(coordinates, bytes, points, count, box);
  let axis: usize = 0;
  let longest: f64 = -1;
  for (let at: usize = 0; at < bytes; at += 4) {
    const side = <f64>load<f32>(box + bytes + at) - load<f32>(box + at);
    if (side <= longest) continue;
    longest = side;
    axis = at;
  }
  const middle = load<f32>(box + axis) + longest / 2;
  let cut = 0;
  for (let k = 0; k < count; k++) {
    const point = idAt(points, k);
    if (load<f32>(coordinates + point * bytes + axis) > middle) continue;
    setId(points, k, idAt(points, cut));
    setId(points, cut++, point);
  }
  return cut;
}

/** Writes the records of the groups of points from `from` up to `to`. */
export function encloseGroups(
  _thread: i32,
  from: i32,
  to: i32,
  coordinates: Bytes,
  bytes: usize,
  points: Ids,
  boxes: Bytes,
): void {
  for (let group = from; group < to; group += GROUP) {
    let box = boxes + (group / GROUP) * BOXES_IN_GROUP * 2 * bytes;
    enclose(coordinates, bytes, points + (group << 2), min(GROUP, to - group), box);
    for (let p = group; p < min(group + GROUP, to); p += PANEL) {
      box += 2 * bytes;
      enclose(coordinates, bytes, points + (p << 2), min(PANEL, to - p), box);
    }
  }
}
