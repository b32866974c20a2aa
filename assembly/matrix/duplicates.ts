// Finding equal rows. Row i lies from starts[i] up to starts[i + 1].
import { Ids, idAt, Pointers, pointerAt, setId } from '../lanes';

export function hashRows(_thread: i32, from: i32, to: i32, starts: Pointers, hashes: Ids): void {
  for (let row = from; row < to; row++) {
    const end = pointerAt(starts, row + 1);
    let at = pointerAt(starts, row);
    let hash: u64 = 0;
    for (; at + 8 <= end; at += 8) hash = (rotl<u64>(hash, 29) ^ load<u64>(at)) * 0x9e3779b97f4a7c15;
    if (at < end) hash ^= load<u32>(at);
    setId(hashes, row, <i32>(((hash ^ (hash >> 31)) * 0x9e3779b97f4a7c15) >> 32));
  }
}

function areEqual(starts: Pointers, first: i32, second: i32): bool {
  const a = pointerAt(starts, first);
  const b = pointerAt(starts, second);
  const bytes = pointerAt(starts, first + 1) - a;
  if (bytes != pointerAt(starts, second + 1) - b) return false;
  for (let at: usize = 0; at < bytes; at += 4) if (load<u32>(a + at) != load<u32>(b + at)) return false;
  return true;
}

/** duplicates[i] = the first row equal to row i. `table` is zeros, `mask + 1` of them, a power of two above the rows. */
export function findDuplicates(
  from: i32,
  to: i32,
  starts: Pointers,
  hashes: Ids,
  table: Ids,
  mask: i32,
  duplicates: Ids,
): void {
  for (let row = from; row < to; row++) {
    const hash = idAt(hashes, row);
    let slot = hash & mask;
    let other = idAt(table, slot) - 1;
    while (other >= 0 && !(idAt(hashes, other) == hash && areEqual(starts, other, row))) {
      slot = (slot + 1) & mask;
      other = idAt(table, slot) - 1;
    }
    if (other < 0) setId(table, slot, row + 1);
    setId(duplicates, row, other < 0 ? row : other);
  }
}
