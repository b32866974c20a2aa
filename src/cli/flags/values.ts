// Parsers of flags' values. They turn text into numbers and lists; the library judges what those may be.
import { InvalidArgumentError } from 'commander';

export function number(text: string): number {
  const value = /^inf(inity)?$/i.test(text) ? Infinity : Number(text);
  if (text.trim() === '' || Number.isNaN(value)) throw new InvalidArgumentError('It must be a number.');
  return value;
}

/** A number where the text is one, as for `--gamma 0.5` beside `--gamma scale`. */
export function numberOrWord(text: string): number | string {
  return text.trim() === '' || Number.isNaN(Number(text)) ? text : Number(text);
}

/** `a,b`, or the flag given again. */
export function words(text: string, earlier: string[] = []): string[] {
  return [...earlier, ...text.split(',').map((word) => word.trim())];
}

export function numbers(text: string, earlier: number[] = []): number[] {
  return [...earlier, ...words(text).map(number)];
}

/** `a=1,b=2`, or the flag given again. A name may hold commas: a pair ends at the first comma after its `=`. */
export function pairs<Value>(example: string, parse: (text: string) => Value) {
  return (text: string, earlier: Record<string, Value> = {}): Record<string, Value> => {
    const found = [...text.matchAll(/([^=]+)=([^,=]+)(?:,|$)/gy)];
    if (found.length === 0 || found.map(([pair]) => pair).join('') !== text) {
      throw new InvalidArgumentError(`Write it like ${example}.`);
    }
    return { ...earlier, ...Object.fromEntries(found.map(([, name, value]) => [name.trim(), parse(value.trim())])) };
  };
}

/** Those of the named flags that were given. */
export function given<Flags, Name extends keyof Flags>(flags: Flags, names: readonly Name[]): Pick<Flags, Name> {
  const entries = names.filter((name) => flags[name] !== undefined).map((name) => [name, flags[name]]);
  return Object.fromEntries(entries);
}

/** `roc-auc` and `roc_auc` are the library's `rocAuc`. */
export function metric(text: string): string {
  return text.replace(/[-_](\w)/g, (_, letter) => letter.toUpperCase());
}
