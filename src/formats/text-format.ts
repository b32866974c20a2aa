import { invalidData } from '../data/messages.ts';
import type { Format } from './options.ts';

/** xz and bzip2. Other binary files give themselves away by their zero bytes. */
const PACKED = /^(\xfd7zXZ|BZh\d1AY)/;
const NUMBER_ALONE = /^[+-]?[\d.]+(e[+-]?\d+)?\s*(#|$)/i;
/** `index:value`, even where the value is wrong, so that the LIBSVM reader can say why. */
const PAIR = /^(qid|-?\d+):([^:;,]*|[+-]?\d*,\d+)$/;

/** Tells the format of a text from its start. */
export function textFormat(head: string): Format {
  if (PACKED.test(head) || head.split('\0').length > Math.max(head.length / 500, 8)) {
    throw invalidData(
      'The file is not text, gzip, xlsx or Parquet. Unpack it or save it as CSV; if it is text, name its --encoding.',
    );
  }
  const lines = head.split(/[\r\n]+/, 1000).map((line) => line.trim());
  const content = lines.filter((line) => line !== '' && !/^(#|%|\/\/|```)/.test(line));
  if (/^@relation\b/i.test(content[0] ?? '')) return 'arff';
  if (/^(\{\s*("|\}|$)|\[\s*([{["\]]|$))/.test(content[0] ?? '')) return 'json';
  // A label alone is a row of zeros, and tells nothing.
  return isLibsvmLine(content.find((line) => !NUMBER_ALONE.test(line)) ?? '') ? 'libsvm' : 'csv';
}

/** Most words after the label are pairs. A time of day looks like one, but has a date or other cells beside it. */
function isLibsvmLine(line: string): boolean {
  const words = line.split('#')[0].trim().split(/\s+/, 8);
  const rest = PAIR.test(words[0]) ? words : words.slice(1);
  const pairs = rest.filter((word) => PAIR.test(word) && !/^\d\d:\d\d$/.test(word)).length;
  const mostlyPairs = rest.length > 0 && (rest.every((word) => PAIR.test(word)) || 2 * pairs >= rest.length);
  return mostlyPairs && !/;|,.*,|\d[-/]\d/.test(words[0]);
}
