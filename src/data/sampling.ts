import type { Random } from '../core/random.ts';
import { sequence } from './features.ts';

/** The rows that have each key, with both the keys and the rows in a random order. */
export function shuffledGroups(keys: ArrayLike<unknown>, random: Random): number[][] {
  const groups = new Map<unknown, number[]>();
  for (const row of random.shuffle(sequence(keys.length))) {
    const group = groups.get(keys[row]);
    if (group) group.push(row);
    else groups.set(keys[row], [row]);
  }
  return [...groups.values()];
}

/** A uniform sample of the rows, or all of them, in rising order. */
export function sampleRows(count: number, most: number, random: Random): Int32Array {
  return count <= most ? sequence(count) : random.shuffle(sequence(count)).slice(0, most).sort();
}

/** For each class, its groups of identical rows, all in a random order. `firstOf` gives each row's first copy. */
export function shuffledCopies(classes: ArrayLike<unknown>, firstOf: Int32Array, random: Random): number[][][] {
  const copies = shuffledGroups(firstOf, random);
  const ofCopies = copies.map(([row]) => classes[row]);
  return shuffledGroups(ofCopies, random).map((members) => members.map((at) => copies[at]));
}

/** Deals the rows out to folds. Identical rows go together, to the fold that has the fewest of their class. */
export function dealCopies(
  classes: ArrayLike<unknown>,
  firstOf: Int32Array,
  count: number,
  random: Random,
): Int32Array {
  const foldOfRow = new Int32Array(classes.length);
  const sizes = new Int32Array(count);
  for (const groups of shuffledCopies(classes, firstOf, random)) {
    const ofClass = new Int32Array(count);
    for (const rows of groups.sort((a, b) => b.length - a.length)) {
      let fold = 0;
      for (let other = 1; other < count; other++) {
        if ((ofClass[other] - ofClass[fold] || sizes[other] - sizes[fold]) < 0) fold = other;
      }
      ofClass[fold] += rows.length;
      sizes[fold] += rows.length;
      for (const row of rows) foldOfRow[row] = fold;
    }
  }
  return foldOfRow;
}
