// Moving values between an array and a list of some of its places.
import { Doubles, doubleAt, Ids, idAt, setDouble, setId } from '../lanes';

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
