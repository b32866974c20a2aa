// The parts of an xlsx archive: its sheets, and the strings and date styles that their cells refer to.
import { unzipSync } from 'fflate';
import { checkMemory } from './memory.ts';
import { type Cells, type Lookups, readCells, richText } from './worksheet.ts';
import { attributesOf, readElements } from './xml.ts';

export interface Sheet {
  name: string;
  hidden: boolean;
  /** Unpacks and parses the sheet. */
  read: () => Cells;
}

/** The numbers of the built-in formats of dates and times, in all locales. */
const DATE_FORMAT_RANGES = [
  [14, 22],
  [27, 36],
  [45, 47],
  [50, 58],
  [71, 81],
];
const DATE_FIELD = /^(ss?|m{1,5}|hh?|[ap]m?|d{1,4}|a{3,5}|y|(yy){1,2}|e|(ee){1,2})$/;
/** Days from the start of each calendar to 1970. */
const EPOCHS = { 1900: 25_569, 1904: 24_107 };

const isTrue = (flag = ''): boolean => flag === '1' || flag === 'true';

/** The sheets that hold cells, and so not those that hold a chart. */
export function listSheets(bytes: Uint8Array): Sheet[] {
  const links = attributesOf(unpack(bytes, 'xl/_rels/workbook.xml.rels'), 'Relationship');
  const linksTo = (kind: string): typeof links => links.filter(({ Type }) => Type?.endsWith(`/${kind}`));
  const follow = ({ Target = '' }): string => unpack(bytes, Target.startsWith('/') ? Target.slice(1) : `xl/${Target}`);
  const workbook = unpack(bytes, 'xl/workbook.xml');
  if (!workbook) throw new Error('The archive holds no workbook.');
  const lookups: Lookups = {
    strings: linksTo('sharedStrings').flatMap((link) => readElements(follow(link), 'si', richText)),
    isDateStyle: linksTo('styles').flatMap((link) => dateStyles(follow(link))),
    epoch: EPOCHS[isTrue(attributesOf(workbook, 'workbookPr')[0]?.date1904) ? 1904 : 1900],
    awaitsCalculation: isTrue(attributesOf(workbook, 'calcPr')[0]?.fullCalcOnLoad),
  };
  return attributesOf(workbook, 'sheet').flatMap(({ id, name = '', state = '' }) => {
    const link = linksTo('worksheet').find(({ Id }) => Id === id);
    return link ? { name, hidden: /hidden/i.test(state), read: () => readCells(follow(link), lookups) } : [];
  });
}

/** A part's text, which is empty if the archive lacks the part. */
function unpack(bytes: Uint8Array, path: string): string {
  const parts = unzipSync(bytes, {
    filter({ name, originalSize }) {
      if (name === path) checkMemory(3 * originalSize);
      return name === path;
    },
  });
  return new TextDecoder().decode(parts[path]);
}

/** For each style, whether it shows a number as a date or a time. Nothing else tells dates from numbers. */
function dateStyles(xml: string): boolean[] {
  const codes = new Map(attributesOf(xml, 'numFmt').map(({ numFmtId, formatCode }) => [numFmtId, formatCode]));
  const [styles = [], bases = []] = ['cellXfs', 'cellStyleXfs'].map(
    (list) => readElements(xml, list, ({ children }) => children.map(({ attributes }) => attributes))[0],
  );
  return styles.map(({ xfId, numFmtId = bases[Number(xfId)]?.numFmtId }) => {
    const id = Number(numFmtId);
    return DATE_FORMAT_RANGES.some(([first, last]) => id >= first && id <= last) || isDateCode(codes.get(numFmtId));
  });
}

/** Whether a section of the format has fields of a date and no others, beside its literals and colours. */
function isDateCode(code = ''): boolean {
  const bare = code
    .toLowerCase()
    .replace(/\\.|"[^"]*"|(?<=[smhd]\]?)[.,]0{1,3}/g, ' ')
    .replace(/\[(?![smhd]{1,2}\])[^\]]*\]/g, '');
  return bare.split(';').some((section) => section.match(/[a-z0#?%]+/g)?.every((field) => DATE_FIELD.test(field)));
}
