import { fromBytes } from 'decant';
import { describe, expect, test } from 'vitest';
import { collect } from '../../../test/helpers.ts';
import { TOKEN, XmlScanner } from '../src/xml/scanner.ts';
import { type Cell, prefixed, readBytes, readSheet, xlsxParts, zipOf } from './helpers.ts';

const beside = (...cells: Cell[]) => [['id', 'value'], ...cells.map((cell, index) => [index + 1, cell])];
const valuesOf = ({ rows }: { rows: unknown[][] }) => rows.map((row) => row[1]);
const styled = (serial: number) => `<c s="1"><v>${serial}</v></c>`;

describe('dates', () => {
  test.each([
    [14, 45292, '2024-01-01'],
    [14, 59, '1900-02-28'],
    [14, 61, '1900-03-01'],
    [14, -1, '1899-12-29'],
    [14, 45292.5, '2024-01-01T12:00:00'],
    [31, 45292, '2024-01-01'],
    [22, 45292.99999999999, '2024-01-02T00:00:00'],
    [21, 0.3541666666666667, '08:30:00'],
    ['mm:ss.000', 1.5 / 86400, '00:00:01.5'],
    ['[h]:mm', 1.5, '36:00:00'],
    ['[$-409]d\\-mmm\\-yy;@', 45292, '2024-01-01'],
    ['yyyy-mm-dd hh:mm" UTC"', 45292.25, '2024-01-01T06:00:00Z'],
    ['0.0 "days"', 3.5, 3.5],
    ['[Red]General', 7, 7],
    ['0.00E+00', 1500, 1500],
    ['0%', 0.25, 0.25],
  ])('format %s shows %d as %s', async (format, serial, expected) => {
    expect(valuesOf(await readSheet(beside(styled(serial)), { formats: [format] }))).toEqual([expected]);
  });

  test.each(['1', 'true'])('count from 1904 if date1904 is %s', async (flag) => {
    const sheet = await readSheet(beside(styled(0), styled(43830)), {
      formats: [14],
      properties: `date1904="${flag}"`,
    });
    expect(valuesOf(sheet)).toEqual(['1904-01-01', '2024-01-01']);
  });

  test('that never were stay numbers, with a notice', async () => {
    const sheet = await readSheet(beside(styled(60), styled(1e9)), { formats: [14] });
    expect([valuesOf(sheet), sheet.codes]).toEqual([[60, 1e9], ['NOT_A_DATE']]);
  });

  test('may be ISO text', async () => {
    const sheet = await readSheet(beside('<c s="1" t="d"><v>2024-03-25T00:00:00.000Z</v></c>'), { formats: [14] });
    expect([valuesOf(sheet), sheet.types[1]]).toEqual([['2024-03-25'], 'date']);
  });
});

describe('cells', () => {
  test('formulas give their results', async () => {
    const results = [
      '<c><f>1-1</f><v>0</v></c>',
      '<c t="b"><f>1=2</f><v>0</v></c>',
      '<c t="str"><f>A1</f><v>a&amp;b</v></c>',
      '<c t="str"><f>""</f><v></v></c>',
    ];
    expect((await readSheet([['a', 'b', 'c', 'd'], results])).rows).toEqual([[0, false, 'a&b', null]]);
  });

  test('errors and missing results are null, and are located', async () => {
    const sheet = await readSheet(beside(5, '<c t="e"><f>1/0</f><v>#DIV/0!</v></c>', '<c><f>A1</f></c>'));
    expect(valuesOf(sheet)).toEqual([5, null, null]);
    expect(sheet.notices.map(({ message }) => message)).toEqual([
      expect.stringContaining('#DIV/0! in B3'),
      expect.stringMatching(/no result.*B4/),
    ]);
  });

  test('rich text is joined and unescaped once, without phonetics', async () => {
    const rich =
      '<r><rPr><b/></rPr><t>a&amp;lt;</t></r>\n<r><t> &#x1F600;_x000D__x005F_x0041_<![CDATA[<&amp;]]></t></r><rPh><t>no</t></rPh>';
    const sheet = await readSheet(beside('<c t="s"><v>1</v></c>', `<c t="inlineStr"><is>${rich}</is></c>`), {
      strings: ['', rich],
    });
    expect(valuesOf(sheet)).toEqual(Array(2).fill('a&lt; 😀\r_x0041_<&amp;'));
  });

  test('numbers lose only the digits that a double never had', async () => {
    const sheet = await readSheet(
      beside('<c><v>5.0999999999999996</v></c>', '<c><v>1E-7</v></c>', '<c><v>2.0</v></c>'),
    );
    expect(valuesOf(sheet)).toEqual([5.1, 1e-7, 2]);
    expect(valuesOf(await readSheet(beside('<c><v>9007199254740993</v></c>')))).toEqual([9007199254740993n]);
  });

  test('results of arithmetic make a float column', async () => {
    expect((await readSheet(beside(1.5, 0.1 + 0.2))).types[1]).toBe('float');
    expect((await readSheet(beside(1.5, 0.3))).types[1]).toBe('decimal');
  });

  test('markers and numbers stored as text join a column of numbers', async () => {
    expect(valuesOf(await readSheet(beside(1.5, 'N/A', '2.5')))).toEqual([1.5, null, 2.5]);
    expect(valuesOf(await readSheet(beside(1, -999), {}, { nulls: ['-999'] }))).toEqual([1, null]);
  });

  test('a column formatted as text stays text', async () => {
    const sheet = await readSheet(beside('<c s="1" t="s"><v>0</v></c>'), { formats: [49], strings: ['<t>123</t>'] });
    expect(valuesOf(sheet)).toEqual(['123']);
  });

  test('the point of a number cell is never a thousands mark', async () => {
    expect(valuesOf(await readSheet(beside(1.234, '2,5')))).toEqual(['1.234', '2,5']);
    expect(valuesOf(await readSheet(beside(1.234, '2,5'), {}, { types: { value: 'decimal:comma' } }))).toEqual([
      1.234, 2.5,
    ]);
  });
});

describe('layout', () => {
  test('merged cells name the columns and fill the rows that they span', async () => {
    const afterRows =
      '<mergeCells><mergeCell ref="A1:A2"/><mergeCell ref="B1:C1"/><mergeCell ref="A3:A4"/></mergeCells>';
    const sheet = await readSheet(
      [
        ['city', 'rain'],
        [null, 'min', 'max'],
        ['Oslo', 1, 2],
        [null, 3, 4],
        [null, 5, 6],
      ],
      { afterRows },
    );
    expect(sheet.names).toEqual(['city', 'rain min', 'rain max']);
    expect(sheet.rows.map(([city]) => city)).toEqual(['Oslo', 'Oslo', null]);
  });

  test('a merged cell may span any number of rows', async () => {
    const rows = Array.from({ length: 40_000 }, (_, index) => [index === 0 ? 'Oslo' : null, index]);
    const sheet = await readSheet([['city', 'n'], ...rows], {
      afterRows: '<mergeCells><mergeCell ref="A2:A40001"/></mergeCells>',
    });
    expect(sheet.rows).toEqual(rows.map(([, index]) => ['Oslo', index]));
  });

  test('a limit skips the later rows, but not the merges that follow them', async () => {
    const rows = [['city', 'n'], ['Oslo', 0], ...Array(20_000).fill([null, 1]), ['<c t="s"><v>9</v></c>']];
    const parts = prefixed(xlsxParts(rows, { afterRows: '<mergeCells><mergeCell ref="A2:A3"/></mergeCells>' }));
    expect((await readBytes(await zipOf(parts), 'a.xlsx', { limit: 2 })).rows.flat()).toEqual(['Oslo', 0, 'Oslo', 1]);
  });

  test('titles, margins and totals are left out, and a range counts from A1', async () => {
    const rows = [
      [null, 'Sales by region'],
      [],
      [null, 'region', 'sales'],
      [null, 'north', 1],
      [null, 'south', 2],
      [null, 'Total', 3],
    ];
    const sheet = await readSheet(rows);
    expect([sheet.names, sheet.rows.flat()]).toEqual([
      ['region', 'sales'],
      ['north', 1, 'south', 2],
    ]);
    expect((await readSheet(rows, {}, { range: 'C3:C4' })).rows).toEqual([[1]]);
  });

  test('a stray cell in the far corner costs few batches, and is a row', async () => {
    const cell = (row: number, column: string) => `<c r="${column}${row}"><v>${row}</v></c>`;
    const rows = `<row r="1">${cell(1, 'A')}</row><row r="100000">${cell(100_000, 'XFD')}</row>`;
    const batches = await collect(fromBytes(await zipOf(xlsxParts(rows)), { name: 'a.xlsx' }).batches());
    expect(batches.flatMap(({ positions }) => Array.from(positions))).toEqual([1, 100_000]);
    expect(batches.length).toBeLessThan(10);
  });

  test('cells and rows go where their references say', async () => {
    const sheet = await readSheet(
      '<row r="3"><c r="B3"><v>1</v></c><c r="D3"><v>2</v></c></row><row r="900000"><c r="C900000"><v>3</v></c></row>',
      {},
      { header: false },
    );
    expect(sheet.rows).toEqual([
      [1, null, 2],
      [null, 3, null],
    ]);
  });

  test('elements may have a prefix, and the file any name', async () => {
    expect((await readBytes(await zipOf(prefixed(xlsxParts(beside('x')))), 'book.csv')).rows).toEqual([[1, 'x']]);
  });
});

describe('refusals', () => {
  test('a file that is cut short or corrupt', async () => {
    const bytes = await zipOf(xlsxParts(beside(777)), 0);
    await expect(readBytes(bytes.subarray(0, -100), 'a.xlsx')).rejects.toThrow(/cut short/);
    bytes.write('778', bytes.indexOf('777'));
    await expect(readBytes(bytes, 'a.xlsx')).rejects.toThrow(/checksum/);
  });

  test.each([
    ['<row><c t="s"><v>4</v></c></row>', /A1 refers to a string/],
    ['<row r="2"><c><v>1</v></c></row><row r="1"><c><v>1</v></c></row>', /out of order/],
    ['<row><c r="ZZZZ1"><v>1</v></c></row>', /outside the largest sheet/],
    [`<row><c r="${'Z'.repeat(300)}1" t="s"><v>4</v></c></row>`, /refers to a string/],
    ['<row><c><v>1</v></c>', /ends inside an element/],
    ['<!DOCTYPE a [<!ENTITY b "c">]>', /document type/],
  ])('%s', async (rows, message) => {
    await expect(readSheet(rows)).rejects.toThrow(message);
  });

  test.each([
    ['closes too much', '</a><workbook/>', /not open/],
    ['nests without end', '<a>'.repeat(100_000), /nested deeper/],
  ])('a workbook whose XML %s', async (_, xml, message) => {
    const bytes = await zipOf({ ...xlsxParts([]), 'xl/workbook.xml': xml });
    await expect(readBytes(bytes, 'a.xlsx')).rejects.toThrow(message);
  });

  test('a zip that is no workbook, or that expands past the limit', async () => {
    await expect(readBytes(await zipOf({ 'a.txt': 'hello' }), 'a.xlsx')).rejects.toThrow(/no workbook/);
    const bomb = await zipOf({ ...xlsxParts([]), 'xl/filler.xml': Buffer.alloc(65 << 20, ' ') });
    await expect(readBytes(bomb, 'a.xlsx')).rejects.toMatchObject({ code: 'LIMIT_EXCEEDED' });
  });
});

test('the scanner gives the same tokens wherever a chunk ends', () => {
  const bytes = Buffer.from(`<?xml version="1.0"?><x:a x:b = 'c>"' d="é"><!-- <e> --><f/>g&amp;<![CDATA[<h>]]></x:a>`);
  for (let cut = 0; cut <= bytes.length; cut++) {
    const xml = new XmlScanner();
    let seen = '';
    for (const chunk of [bytes.subarray(0, cut), bytes.subarray(cut)]) {
      xml.feed(chunk);
      while (xml.next()) {
        if (xml.token === TOKEN.text) seen += xml.text;
        else seen += xml.token === TOKEN.open ? `(${xml.name} ${xml.attribute('b') ?? ''}` : ')';
      }
    }
    expect(seen).toBe('(a c>"(f )g&<h>)');
  }
});
