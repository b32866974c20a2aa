// Files as pandas, DuckDB, spreadsheets and Weka write them.
import { readFileSync } from 'node:fs';
import { strFromU8, strToU8, unzipSync, zipSync } from 'fflate';
import { describe, expect, test, vi } from 'vitest';
import { parseBatches } from '../../src/formats/batches.ts';
import { dateParser } from '../../src/formats/date-pattern.ts';
import { listSheets } from '../../src/formats/workbook.ts';
import * as xmlReader from '../../src/formats/xml.ts';
import { crossValidate, evaluate, parseDataset, trainClassifier } from '../../src/index.ts';
import { parseDuration } from '../../src/preprocess/durations.ts';
import { cellsOf, collect, encode, fitEncoder, makeRecords, readPlain, rowsOf } from '../support/tables.ts';

const fixture = (name) => readFileSync(new URL(`../fixtures/tables/${name}`, import.meta.url));
const typesOf = ({ x }) => Object.fromEntries(fitEncoder(x).columns.map(({ name, type }) => [name, type]));

describe('Parquet', () => {
  test("pandas' unnamed index is neither a feature nor the target", async () => {
    const data = await parseDataset(fixture('leak.parquet'));
    expect(data.target).toBe('y');
    expect((await crossValidate('classify', data)).metrics.accuracy).toBeLessThan(0.6);
    expect((await trainClassifier(data)).predict((await parseDataset(fixture('fresh.parquet'))).x)).toHaveLength(600);
  });

  test('a named index is a column, but not the target', async () => {
    const data = await parseDataset(fixture('pd_dateindex.parquet'));
    expect([data.target, typesOf(data).t]).toEqual(['y', 'date']);
  });

  test('an interval is a duration, and lists are tags', async () => {
    const [intervals, lists] = await Promise.all(
      ['duck_interval', 't_tags'].map((name) => parseDataset(fixture(`${name}.parquet`))),
    );
    expect(typesOf(intervals).iv).toBe('duration');
    expect(
      cellsOf(intervals.x)
        .iv.slice(0, 3)
        .map((text) => parseDuration(text)),
    ).toEqual([518400, 518400, 1382400]);
    expect([lists.target, typesOf(lists)]).toEqual(['y', { v: 'tags', a: 'number' }]);
  });
});

describe('JSON', () => {
  test('whole numbers keep every digit, and nothing else changes', async () => {
    const lines = ['9007199254740993', '-1152921504606846977', '7'].map(
      (y) => `{"t":"a:12345678901234567890","f":0.12345678901234567890,"e":12345678901234567e-16,"y": ${y}}`,
    );
    for (const text of [lines.join('\n'), `[${lines}]`]) {
      const { x, y } = await readPlain(text);
      expect(y).toEqual(['9007199254740993', '-1152921504606846977', '7']);
      expect([x.t[0], x.f[0], x.e[0]]).toEqual([
        'a:12345678901234567890',
        Number('0.1234567890123456789'),
        1.2345678901234567,
      ]);
    }
  });

  test('neither a field that comes late nor a list moves the default target', async () => {
    expect((await readPlain('{"a":1,"y":"p"}\n{"a":2,"b":3,"y":"q"}')).target).toBe('y');
    expect((await readPlain('{"y":"p","e":[1.5,2]}\n{"y":"q","e":[2.5,1]}')).target).toBe('y');
  });
});

describe('xlsx', () => {
  const edited = (name, part, edit) => {
    const parts = unzipSync(fixture(name));
    return zipSync({ ...parts, [part]: strToU8(edit(strFromU8(parts[part]))) });
  };

  test.each(['x_chartsheet', 'x_hidden'])('%s gives the visible table', async (name) => {
    expect(await readPlain(fixture(`${name}.xlsx`))).toMatchObject({
      target: 'y',
      notes: expect.not.stringMatching(/sheet/),
    });
  });

  test('a hidden sheet can be asked for', async () => {
    const [shown, hidden] = await Promise.all(
      [undefined, 'lookup'].map((sheet) => readPlain(fixture('x_hidden.xlsx'), { sheet })),
    );
    expect(hidden.y.length).toBeGreaterThan(shown.y.length);
  });

  test('a merged cell holds for each of its rows', async () => {
    const [cells] = Object.values((await readPlain(fixture('x_merged.xlsx'))).x);
    expect(new Set(cells).size).toBe(4);
    expect(cells).toEqual(cells.map((_, row) => cells[row - (row % 50)]));
  });

  test('formulas need saved values, which a 0 in each is not', async () => {
    const withValues = (value) =>
      edited('x_formula.xlsx', 'xl/worksheets/sheet1.xml', (xml) => xml.replaceAll('<v />', `<v>${value}</v>`));
    for (const bytes of [fixture('x_formula.xlsx'), withValues(0)])
      await expect(parseDataset(bytes)).rejects.toThrow(/A2, A3.*no saved values/);
    expect((await readPlain(withValues(3))).x.v[0]).toBe(3);
  });

  test('dates may count from 1904, however that is spelt', async () => {
    const spelt = (word) =>
      readPlain(edited('libreoffice_1904.xlsx', 'xl/workbook.xml', (xml) => xml.replace('"true"', `"${word}"`)));
    const [words, digit, usual] = await Promise.all(['true', '1', 'false'].map(spelt));
    const first = ({ x }) => Date.parse(Object.values(x)[0][0]) / 864e5;
    expect([first(words), first(digit)]).toEqual([first(usual) + 1462, first(usual) + 1462]);
  });

  /** The one row of a workbook with these cells. Its style 1 has the given format. */
  const rowOf = (cells, { strings = '', format = 'General', end = '</sheetData></worksheet>' } = {}) => {
    const link = (kind) => `<Relationship Id="${kind}" Type="x/${kind}" Target="${kind}.xml"/>`;
    const parts = {
      '_rels/workbook.xml.rels': `<a>${['worksheet', 'styles', 'sharedStrings'].map(link).join('')}</a>`,
      'workbook.xml': '<workbook><sheet name="one" r:id="worksheet"/></workbook>',
      'styles.xml': `<a><numFmt numFmtId="164" formatCode='${format}'/><cellXfs><xf/><xf numFmtId="164"/></cellXfs></a>`,
      'sharedStrings.xml': `<sst>${strings}</sst>`,
      'worksheet.xml': `<worksheet><cols><col/></cols><sheetData><row>${cells}</row>${end}`,
    };
    const archive = zipSync(Object.fromEntries(Object.entries(parts).map(([at, xml]) => [`xl/${at}`, strToU8(xml)])));
    return listSheets(archive)[0].read().rows[0];
  };

  test.each([
    ['<c r="B1"><v>1.5E-3</v></c><c r="C1" s="0"/>', [null, 0.0015]],
    ["<x:c t='n' r='A1'>\n<x:v>0</x:v>\n</x:c><x:c r='B1'/><c r='C1'><v>2</v></c>", [0, null, 2]],
    ['<c r="A1" t="e"><v>#N/A</v></c><c r="B1" t="b"><v>0</v></c>', [null, false]],
    ['<c r="A1" t="d"><v>2020-02-03</v></c>', [new Date('2020-02-03')]],
    ['<c r="A1" t="str"><f>B1&amp;"x"</f><v>a &lt; b_x0021_</v></c>', ['a < b!']],
    ['<c r="A1" t="inlineStr"><is><t><![CDATA[a & b]]></t></is></c>', ['a & b']],
    ['<c r="A1" t="s"><v>1</v></c>', ['bold 東京']],
  ])('the cells %s', (cells, row) => {
    const strings = '<si><t/></si><si><r><t>bold </t></r><r><t>東京</t></r><rPh><t>とうきょう</t></rPh></si>';
    expect(rowOf(cells, { strings })).toEqual(row);
  });

  test.each([
    ['[$-409]d\\-mmm\\-yy;@', true],
    ['[h]:mm:ss.00', true],
    ['yyyy"年"m"月"', true],
    ['General', false],
    ['[Red]0.00 "d"', false],
    ['0.00E+00', false],
  ])('whether %s shows a date', (format, isDate) => {
    const [cell] = rowOf('<c r="A1" s="1"><v>43864.5</v></c>', { format });
    expect(cell).toEqual(isDate ? new Date('2020-02-03T12:00Z') : 43864.5);
  });

  test('a sheet that is cut short is refused', () =>
    expect(() => rowOf('<c r="A1"><v>1</v></c>', { end: '' })).toThrow(/cut short/));

  test('plain cells are spared the XML parser', () => {
    const parse = vi.spyOn(xmlReader, 'readElements');
    const plain = '<c r="A1" s="0" t="n"><v>1</v></c><c r="B1" t="inlineStr"><is><t>a</t></is></c>';
    const formula = '<c r="C1"><f>A1</f><v>1</v></c>';
    expect(rowOf(plain + formula)).toEqual([1, 'a', 1]);
    expect(parse.mock.calls.map(([xml]) => xml).filter((xml) => xml.includes('<c '))).toEqual([formula]);
    parse.mockRestore();
  });
});

describe('ARFF', () => {
  test.each([
    ['dd/MM/yyyy', '03/02/2020', '2020-02-03'],
    ['yyyy-MM', '2001-11', '2001-11-01'],
    ['yyyyMMddHHmm', '202002031405', '2020-02-03T14:05Z'],
    ["yyyy-MM-dd'T'HH:mm:ss.SSSX", '2020-02-03T01:02:03.040+02', '2020-02-02T23:02:03.040Z'],
    ['EEE, d MMM yy h:mm a', 'Mon, 3 Feb 20 2:05 PM', '2020-02-03T14:05Z'],
    ['yyyy', '1987', '1987-01-01'],
  ])('the pattern %s', (pattern, text, iso) =>
    expect(dateParser(pattern)(text)).toBeCloseTo(Date.parse(iso) / 864e5, 9),
  );

  test.each([
    ['yyyyMMdd', (y, m, d) => `${y}${m}${d}`],
    ['"dd/MM/yyyy"', (y, m, d) => `${d}/${m}/${y}`],
  ])('dates declared as %s are read as ISO dates are', async (pattern, write) => {
    const features = async (declared, write) => {
      const rows = makeRecords(
        300,
        (row) => `${write(1990 + Math.floor(row / 9), `0${1 + (row % 9)}`, `0${1 + (row % 7)}`)},p`,
      );
      const { x } = await parseDataset(
        `@relation r\n@attribute d date ${declared}\n@attribute y {p}\n@data\n${rows.join('\n')}`,
      );
      return rowsOf(encode(fitEncoder(x), x));
    };
    expect(await features(pattern, write)).toEqual(await features('', (...parts) => parts.join('-')));
  });

  test('a weight may follow a row, and counts in scores too', async () => {
    const text =
      '@relation r\n@attribute a numeric\n@attribute y {p,q}\n@data\n1,p,{2.5}\n{0 2, 1 q}, {4}\n{}, {0}\n3 q';
    expect([...(await parseDataset(text)).weights]).toEqual([2.5, 4, 0, 1]);
    const [batch] = await collect(parseBatches(text, { labelled: true, classes: ['p', 'q'] }));
    expect([...batch.weights]).toEqual([2.5, 4, 0, 1]);
    await expect(parseDataset(text.replace('2.5', '-1'))).rejects.toThrow(/Line 5 has the weight "-1"/);
  });

  test.each([0, 60_000])('wide sparse rows stay sparse, with the class at %i', async (place) => {
    const attributes = Array.from({ length: 60_000 }, (_, k) => `@attribute w${k} numeric`).toSpliced(
      place,
      0,
      '@attribute kind {ham,spam}',
    );
    const rows = makeRecords(5000, (row, random) => {
      const entries = [`${1 + (row % 2)} 2`, `${3 + random.below(50_000)} 1`, ...(row % 2 ? [`${place} spam`] : [])];
      return `{${entries.join(',')}}`;
    });
    const text = `@relation r\n${attributes.join('\n')}\n@data\n${rows.join('\n')}`;
    const data = await parseDataset(text);
    expect([data.target, data.x.values.length]).toEqual(['kind', 10_000]);
    const model = await trainClassifier(data, { kernel: 'linear' });
    const [batch] = await collect(parseBatches(text, { labelled: true, target: 'kind', classes: model.classes }));
    expect(evaluate(model, batch)).toMatchObject({ rows: 5000, accuracy: 1 });
  });
});

test.each([
  ['a,b\n1,2\n,\n\n9,9\n,\n,\n', { a: [1, '', 9], b: [2, '', 9] }],
  ['a;b\n;\n1;2\n"";""\n;\n3;4', { a: ['', 1, '', '', 3], b: ['', 2, '', '', 4] }],
  ['a\nlost card\n\na\nrefund\n\n', { a: ['lost card', '', 'a', 'refund'] }],
])('among the rows to predict in %j, an empty record counts', async (text, cells) => {
  const encoder = fitEncoder((await parseDataset(text, { target: false, header: true })).x);
  expect((await collect(parseBatches(text, { encoder }))).map(({ x }) => cellsOf(x))).toEqual([cells]);
});
