// Tests for columns whose cells are made of parts: numbers, tags or words.
import { countsOf } from '../core/statistics.ts';
import { isBracketed, itemsOf } from '../data/items.ts';
import { invalidData, quote } from '../data/messages.ts';
import { parseVector } from './lists.ts';
import { evenSample, type Profile } from './profile.ts';
import { categoryOf, wordsOf } from './tokens.ts';

/** Whether parts recur is judged on this many distinct cells. */
const SAMPLE = 2000;
/** Phrases are categories up to this many, as long as they recur. */
const MOST_PHRASES = 200;

/** Lists of numbers. Whole numbers in lists of unequal lengths are tags, and a few with no brackets a phone number. */
export function holdsVectors(profile: Profile): boolean {
  const { column } = profile;
  const given = column.vectors && evenSample(column.vectors, SAMPLE).filter((vector) => vector !== undefined);
  const texts = evenSample(profile.sample, 50).filter((text) => text !== '[]');
  if (texts.some((text) => /^\[[-+.\d\se,]+\s\.\.\.,?\s[-+.\d\se,]+\]$/.test(text))) {
    const cure = 'Save the lists whole, for instance as JSON or Parquet.';
    throw invalidData(`Column ${quote(column.name)} holds lists of numbers that were cut short with "...". ${cure}`);
  }
  const vectors = given ?? texts.map(parseVector).filter((vector) => vector !== undefined);
  if (vectors.length === 0 || (!given && vectors.length < 0.8 * texts.length)) return false;
  const hasFractions = vectors.some((vector) => vector.some((value) => value % 1));
  const isListed = given !== undefined || texts.some(isBracketed);
  if (hasFractions) return isListed || vectors.filter(({ length }) => length > 1).length >= 0.8 * texts.length;
  return vectors.every(({ length }) => length === vectors[0].length) && (isListed || vectors[0].length >= 5);
}

/** Lists in brackets, or cells that combine fewer items than there are combinations: "drama|comedy". */
export function holdsTags(profile: Profile): boolean {
  if (profile.share((text) => text[0] !== '(' && !/^\{.*:/.test(text) && isBracketed(text)) >= 0.8) return true;
  if (!(profile.share((text) => /[|;,]/.test(text)) >= 0.3)) return false;
  const cells = new Set(evenSample(profile.census.texts, SAMPLE).map((text) => categoryOf(text)));
  const items = [...cells].flatMap(itemsOf);
  const kinds = new Set(items).size;
  return kinds < cells.size || (profile.share((text) => text.includes('|')) >= 0.3 && kinds <= items.length / 2);
}

/** Three words or more that rarely repeat. */
export function holdsProse(profile: Profile): boolean {
  const isProse = (text: string): boolean => wordsOf(text).length >= 3 && /\s|[^\0-\u07ff]/.test(text);
  return profile.share(isProse) >= 0.5 && (profile.rarelyRepeats || profile.distinct > MOST_PHRASES);
}

/** Short phrases that are made of recurring words, such as "cheap grater". */
export function holdsPhrases(profile: Profile): boolean {
  if (!(profile.share((text) => /\s|^\p{L}+([_-]\p{L}+)+$/u.test(text)) >= 0.5)) return false;
  const phrases = evenSample(profile.census.texts, SAMPLE).map((text) => [...new Set(wordsOf(text))]);
  const counts = countsOf(phrases.flat());
  if (counts.size < Math.min(phrases.length, profile.distinct) / 2) return true;
  // A word that nearly every cell has, as in "order 17", tells nothing.
  const tells = (word: string): boolean => {
    const cells = counts.get(word) as number;
    return cells > 1 && cells < 0.9 * phrases.length && /^\D{2}/.test(word);
  };
  const isVaried = profile.rarelyRepeats || profile.distinct > MOST_PHRASES;
  return isVaried && phrases.filter((words) => words.some(tells)).length >= phrases.length / 2;
}
