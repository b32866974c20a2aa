import { isMissingNumber, parseNumber } from '../data/cells.ts';

const WITH_UNIT = /^[+−-]?\d[\d.,]*\s?([^\d\s.,+-][^\d\s]{0,7})$/;

/** The unit that nearly all the texts have after a number, as in "12 kg". */
export function unitOf(texts: readonly string[]): string | undefined {
  const sample = texts.slice(0, 200).filter((text) => !isMissingNumber(text));
  const units = sample.map((text) => (Number.isNaN(parseNumber(text)) ? WITH_UNIT.exec(text)?.[1] : undefined));
  const unit = units.find(Boolean);
  return units.length > 2 && units.filter((other) => other === unit).length >= 0.9 * units.length ? unit : undefined;
}
