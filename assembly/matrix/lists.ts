// Moving values between an array and a list of some of its places.
import { Bytes, Doubles, doubleAt, Ids, idAt, Pointers, pointerAt, setDouble, setId } from '../lanes';

export function pickIds(values: Ids, places: Ids, count: i32, picked: Ids): void {
  for (let k = 0; k < count; k++) setId(picked, k, idAt(values, idAt(places, k)));
}

export function pickDoubles(values: Doubles, places: Ids, count: i32, picked: Doubles): void {
  for (let k = 0; k < count; k++) setDouble(picked, k, doubleAt(values, idAt(places, k)));
}

export function putDoubles(values: Doubles, places: Ids, count: i32, picked: Doubles): void {
  for (let k = 0; k < count; k++) setDouble(values, idAt(places, k), doubleAt(picked, k));
}

/** Lists the numbers below `total` that a list, which never falls, lacks. Returns how many. */
export function listOthers(places: Ids, count: i32, total: i32, others: Ids): i32 {
  let found = 0;
  for (let k = 0, next = 0; k <= count; k++) {
    const place = k < count ? idAt(places, k) : total;
    while (next < place) setId(others, found++, next++);
    next = place + 1;
  }
  return found;
}

/** Lists the places of the zeros, and returns how many. */
export function listZeros(values: Ids, count: i32, places: Ids): i32 {
  let found = 0;
  for (let k = 0; k < count; k++) if (!idAt(values, k)) setId(places, found++, k);
  return found;
}

/** Copies the listed rows one after another from `starts[0]` on, with their norms of `normBytes`. */
export function copyRows(
  sources: Pointers,
  sourceNorms: Bytes,
  normBytes: usize,
  rows: Ids,
  count: i32,
  starts: Pointers,
  norms: Bytes,
): void {
  let to = pointerAt(starts, 0);
  for (let k = 0; k < count; k++) {
    const row = idAt(rows, k);
    for (let at = pointerAt(sources, row); at < pointerAt(sources, row + 1); at += 4, to += 4)
      store<u32>(to, load<u32>(at));
    setId(starts, k + 1, to);
    for (let at: usize = 0; at < normBytes; at += 4)
      store<u32>(norms + k * normBytes + at, load<u32>(sourceNorms + row * normBytes + at));
  }
}
