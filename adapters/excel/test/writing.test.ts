import { readFileSync } from 'node:fs';
import { copy, type Field, fromRecords, openStore } from 'decant';
import exceljs from 'exceljs';
import { describe, expect, test } from 'vitest';
import { readAll, scratch } from '../../../test/helpers.ts';
import { links, partsOf, prefixed, xlsxParts, zipOf } from './helpers.ts';

const CSV = 'id,day,price,paid,note\n1,2024-03-25,19.90,true,=1+1\n';

async function sheetAt(path: string) {
  return (await new exceljs.Workbook().xlsx.readFile(path)).worksheets[0];
}

async function written(records: Record<string, unknown>[], fields?: Field[]) {
  const path = scratch()('out.xlsx');
  const { notices } = await copy(fromRecords(records, { fields }), `${path}#t`);
  return { path, codes: notices.map(({ code }) => code) };
}

describe('a new workbook', () => {
  test('has typed cells under a bold, frozen header', async () => {
    const at = scratch({ 'orders.csv': CSV });
    await copy(at('orders.csv'), at('out.xlsx'));
    const sheet = await sheetAt(at('out.xlsx'));
    expect(sheet.getRow(2).values).toEqual([undefined, 1, new Date('2024-03-25'), 19.9, true, '=1+1']);
    expect([sheet.name, sheet.getCell('A1').font.bold, sheet.getCell('C2').numFmt]).toEqual(['orders', true, '0.00']);
    expect(sheet.views).toMatchObject([{ state: 'frozen', ySplit: 1 }]);
    expect(sheet.getColumn(2).width).toBeGreaterThan(10);
  });

  test('has instants as UTC date cells', async () => {
    const { path } = await written([{ at: '2024-06-01T12:00:00+05:30' }]);
    expect((await sheetAt(path)).getCell('A2').value).toEqual(new Date('2024-06-01T06:30:00Z'));
    expect((await readAll(path)).rows).toEqual([['2024-06-01T06:30:00Z']]);
  });

  test.each([
    ['integer', 1, 1234567890123456],
    ['decimal', 1.5, 12345678901234.56],
    ['date', '2024-01-01', '1900-01-15'],
    ['datetime', '2024-01-01T00:00:00', '2024-01-01T00:00:00.000001'],
  ] as const)('has a whole %s column as text if Excel would change a value', async (type, ordinary, odd) => {
    const { path, codes } = await written([{ value: ordinary }, { value: odd }], [{ name: 'value', type }]);
    expect((await sheetAt(path)).getColumn(1).values.slice(2)).toEqual([String(ordinary), String(odd)]);
    expect(codes).toContain('STORED_AS_TEXT');
    expect((await readAll(path)).rows).toEqual([[ordinary], [odd]]);
  });

  test('gives text back as it was', async () => {
    const texts = ['\0\x07\r\n', '_x0041_', '_x005F_x0041_', '<&>"', '\uffff'];
    const { path } = await written(texts.map((text, index) => ({ code: String(index), text })));
    expect((await readAll(path)).rows).toEqual(texts.map((text, index) => [String(index), text]));
  });

  test('has a column for each nested key, and can take more such rows', async () => {
    const { path } = await written([
      { id: 1, user: { name: 'Ann', home: { zip: 7 } }, tags: ['a'] },
      { id: 2, user: { home: null } },
    ]);
    await copy(fromRecords([{ id: 3, user: { name: 'Cy' } }]), `${path}#t`, { mode: 'append' });
    const { names, rows } = await readAll(path);
    expect(names).toEqual(['id', 'user.name', 'user.home.zip', 'tags']);
    expect(rows).toEqual([
      [1, 'Ann', 7, '["a"]'],
      [2, null, null, null],
      [3, 'Cy', null, null],
    ]);
    await expect(copy(fromRecords([{ user: { age: 4 } }]), `${path}#t`, { mode: 'append' })).rejects.toThrow(
      /user\.age/,
    );
  });

  test('says that rows of nulls are blank', async () => {
    expect((await written([{ a: 1 }, { a: null }])).codes).toContain('BLANK_ROWS_WRITTEN');
  });

  test('keeps a name that Excel forbids, behind one that it allows', async () => {
    const at = scratch({ 'in.csv': CSV });
    const name = 'orders 2024/25 for the northern region';
    await copy(at('in.csv'), `${at('out.xlsx')}#${name}`);
    expect((await sheetAt(at('out.xlsx'))).name).toBe('orders 2024_25 for the northern');
    expect((await readAll(`${at('out.xlsx')}#${name}`)).rows).toHaveLength(1);
    await expect(copy(at('in.csv'), `${at('out.xlsx')}#${name}s`)).rejects.toThrow(/taken/);
  });

  test('may have a sheet whose name spells attributes', async () => {
    const [path, name] = [scratch()('out.xlsx'), "a sheetId='9' id='rId1'"];
    await copy(fromRecords([{ n: 1 }]), `${path}#${name}`);
    expect([(await sheetAt(path)).name, (await readAll(path)).rows]).toEqual([`${name.slice(0, -1)}_`, [[1]]]);
  });

  test("is refused past Excel's limits", async () => {
    await expect(written([{ a: 'x'.repeat(32_768) }])).rejects.toThrow(/row 1, field "a".*32,767/);
    await expect(written([{ a: [] }, { a: ['x'.repeat(32_768)] }])).rejects.toThrow(/row 2, field "a".*32,767/);
    await expect(
      written([Object.fromEntries(Array.from({ length: 16_385 }, (_, index) => [`c${index}`, 1]))]),
    ).rejects.toThrow(/16,384/);
    const at = scratch({ 'in.csv': `n\n${'1\n'.repeat(1_048_576)}` });
    await expect(copy(at('in.csv'), at('out.xlsx'))).rejects.toThrow(/1,048,576/);
  });
});

describe('a workbook that exists', () => {
  const OLD = [
    ['id', 'day'],
    [7, '<c s="1"><v>43830</v></c>'],
  ];
  const NEW = 'day,id\n2024-03-25,8\n';
  const CHART = '<chartSpace><f>data!$A$2:$A$3</f></chartSpace>';
  const withChart = () => ({
    ...xlsxParts(OLD, { formats: [14], properties: 'date1904="1"', afterRows: '<drawing xmlns:r="r" r:id="rId1"/>' }),
    'xl/worksheets/_rels/one.xml.rels': links(['drawing', '../drawings/drawing1.xml']),
    'xl/charts/chart1.xml': CHART,
  });
  const folderWith = async (parts: Record<string, string>) =>
    scratch({ 'in.csv': NEW, 'book.xlsx': await zipOf(parts) });

  test('keeps its other parts byte for byte when it gets a sheet', async () => {
    const before: Record<string, string> = withChart();
    const at = await folderWith(before);
    await copy(at('in.csv'), at('book.xlsx'));
    const after = await partsOf(at('book.xlsx'));
    const changed = Object.keys(before).filter((name) => before[name] !== after[name]);
    expect(changed).toEqual(['xl/styles.xml', 'xl/workbook.xml', 'xl/_rels/workbook.xml.rels', '[Content_Types].xml']);
    expect((await readAll(at('book.xlsx#data'))).rows).toEqual([[7, '2024-01-01']]);
    expect((await readAll(at('book.xlsx#in'))).rows).toEqual([['2024-03-25', 8]]);
  });

  test.each([
    ['append', [7, '2024-01-01', 8, '2024-03-25']],
    ['replace', ['2024-03-25', 8]],
  ] as const)('keeps the chart on a sheet through %s, with any prefix', async (mode, cells) => {
    const at = await folderWith(prefixed(withChart()));
    const { notices } = await copy(at('in.csv'), at('book.xlsx#DATA'), { mode });
    const after = await partsOf(at('book.xlsx'));
    expect((await readAll(at('book.xlsx'))).rows.flat()).toEqual(cells);
    expect(after['xl/charts/chart1.xml']).toBe(CHART);
    expect(after['xl/worksheets/one.xml']).toContain('<x:drawing');
    expect(after['xl/worksheets/one.xml']).not.toMatch(/<\/?\w+[ >/]/);
    expect(notices.map(({ code }) => code)).toContain('FORMULAS_STALE');
  });

  test('gains no styles from a second append', async () => {
    const at = await folderWith(withChart());
    const stylesAfterAppend = async () => {
      await copy(at('in.csv'), at('book.xlsx#data'), { mode: 'append' });
      return (await partsOf(at('book.xlsx')))['xl/styles.xml'];
    };
    expect(await stylesAfterAppend()).toBe(await stylesAfterAppend());
  });

  test.each([
    [
      /Excel table/,
      { ...xlsxParts(OLD), 'xl/worksheets/_rels/one.xml.rels': links(['table', '../tables/table1.xml']) },
    ],
    [/signature/, { ...xlsxParts(OLD), '_xmlsignatures/sig1.xml': '<Signature/>' }],
    [
      /totals/,
      xlsxParts([
        ['day', 'id'],
        ['a', 1],
        ['b', 2],
        ['Total', 3],
      ]),
    ],
    [/row 3.*formula/, xlsxParts([...OLD, ['<c t="str"><f>""</f><v/></c>']])],
    [
      /no column for "day"/,
      xlsxParts([
        ['id', 'name'],
        [1, 'a'],
      ]),
    ],
  ])('is left as it was, with the message %s', async (message, parts) => {
    const at = await folderWith(parts);
    const before = readFileSync(at('book.xlsx'));
    await expect(copy(at('in.csv'), at('book.xlsx#data'), { mode: 'append' })).rejects.toThrow(message);
    expect(readFileSync(at('book.xlsx'))).toEqual(before);
  });

  test('keeps a sheet that a chart draws on', async () => {
    const at = await folderWith(withChart());
    await copy(at('in.csv'), at('book.xlsx'));
    const store = await openStore(at('book.xlsx'));
    await expect(store.destroyDataset('data')).rejects.toThrow(/refers to it/);
    await store.destroyDataset('in');
    expect(await store.datasetNames()).toEqual(['data']);
    await store.close();
  });
});
