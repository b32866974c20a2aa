// Numbers for people to read. Intl would add 15 ms to the start of every command.

/** A whole number with its thousands marked. */
export function whole(value: number): string {
  return String(Math.round(value)).replace(/\B(?=(\d{3})+$)/g, ',');
}

/** `count(1, 'row')` is "1 row"; `count(3, 'class', 'classes')` is "3 classes". */
export function count(value: number, one: string, many = `${one}s`): string {
  return `${whole(value)} ${value === 1 ? one : many}`;
}

export function significant(value: number | null | undefined, digits = 4): string {
  if (value === undefined || value === null || Number.isNaN(value)) return 'undefined';
  const size = Math.abs(value);
  if (size >= 10 ** digits && size < 1e12) return whole(value);
  const rounded = Number(value.toPrecision(digits));
  return size !== 0 && (size < 1e-4 || size >= 1e12) ? rounded.toExponential() : String(rounded);
}

export function percent(fraction: number): string {
  return `${(100 * fraction).toFixed(2)}%`;
}

export function duration(seconds: number): string {
  if (seconds < 1) return `${significant(1000 * seconds, seconds < 0.01 ? 2 : 3)} ms`;
  if (seconds < 90) return `${seconds.toFixed(seconds < 10 ? 1 : 0)} s`;
  return seconds < 5400 ? `${Math.round(seconds / 60)} min` : `${(seconds / 3600).toFixed(1)} h`;
}

/** The first few of a list that may be long. */
export function some(items: readonly unknown[], most = 8): string {
  const rest = items.length > most ? ` and ${whole(items.length - most)} more` : '';
  return items.slice(0, most).join(', ') + rest;
}

export function bytes(size: number): string {
  return size < 2 ** 20 ? `${significant(size / 2 ** 10, 3)} KiB` : `${significant(size / 2 ** 20, 3)} MiB`;
}
