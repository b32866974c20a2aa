export function sum(values: Iterable<number>): number {
  let total = 0;
  for (const value of values) total += value;
  return total;
}

export function sumOf<Item>(items: ArrayLike<Item>, term: (item: Item, at: number) => number): number {
  let total = 0;
  for (let at = 0; at < items.length; at++) total += term(items[at], at);
  return total;
}

/** The least and the greatest. Spreading a long list into `Math.min` would overflow the stack. */
export function extent(values: ArrayLike<number>): [least: number, greatest: number] {
  let [least, greatest] = [Infinity, -Infinity];
  for (let at = 0; at < values.length; at++) {
    least = Math.min(least, values[at]);
    greatest = Math.max(greatest, values[at]);
  }
  return [least, greatest];
}

export function mean(values: ArrayLike<number>): number {
  return sumOf(values, (value) => value) / values.length;
}

export function deviation(values: ArrayLike<number>): number {
  const centre = mean(values);
  return Math.sqrt(sumOf(values, (value) => (value - centre) ** 2) / values.length);
}

export function countsOf<Item>(items: Iterable<Item>): Map<Item, number> {
  const counts = new Map<Item, number>();
  for (const item of items) counts.set(item, (counts.get(item) ?? 0) + 1);
  return counts;
}

/** A share of nothing is 0. */
export function share(part: number, whole: number): number {
  return whole > 0 ? part / whole : 0;
}
