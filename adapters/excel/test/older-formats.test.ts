import cfb from 'cfb';
import { describe, expect, test } from 'vitest';
import { readBytes, zipOf } from './helpers.ts';

describe('XLS', () => {
  const words = (...numbers: number[]) => Buffer.from(Uint16Array.from(numbers).buffer);
  const record = (type: number, ...parts: Buffer[]) =>
    Buffer.concat([words(type, Buffer.concat(parts).length), ...parts]);
  const compound = (name: string, content: Buffer) => {
    const container = cfb.utils.cfb_new();
    cfb.utils.cfb_add(container, name, content);
    return Buffer.from(cfb.write(container, { type: 'buffer' }));
  };
  function xls(globals: Buffer[], cells: Buffer[], version = 0x600) {
    const name = version === 0x600 ? Buffer.from('\x01\0s') : Buffer.from('\x01s');
    const head = (offset: number) =>
      Buffer.concat([
        record(0x809, words(version, 5)),
        ...globals,
        record(0x85, words(offset, 0, 0), name),
        record(0x0a),
      ]);
    const sheet = [record(0x809, words(version, 0x10)), ...cells, record(0x0a)];
    return compound('Workbook', Buffer.concat([head(head(0).length), ...sheet]));
  }
  const read = async (bytes: Buffer) => (await readBytes(bytes, 'a.xls', { header: false })).rows;

  test('a string may change its width where it is continued', async () => {
    const table = [
      record(0xfc, words(1, 0, 1, 0, 4), Buffer.from('\0ab')),
      record(0x3c, Buffer.of(1), Buffer.from('日本', 'utf16le')),
    ];
    expect(await read(xls(table, [record(0xfd, words(0, 0, 0, 0, 0))]))).toEqual([['ab日本']]);
  });

  test('packed numbers, 1904 dates and errors, in any order', async () => {
    const globals = [record(0x22, words(1)), record(0xe0, words(0, 0)), record(0xe0, words(0, 14))];
    const cells = [
      record(0x27e, words(0, 3, 1, (1 << 2) | 2, 0)),
      record(0x205, words(0, 2, 0, 0x107)),
      record(0xbd, words(0, 0, 0, (1234 << 2) | 3, 0, 0, 0, 0xbff8, 1)),
    ];
    const { rows, notices } = await readBytes(xls(globals, cells), 'a.xls', { header: false });
    expect([rows, notices[0].message]).toEqual([
      [[12.34, -1.5, null, '1904-01-02']],
      expect.stringContaining('#DIV/0! in C1'),
    ]);
  });

  test('Excel 95 text is in its code page', async () => {
    const label = record(0x204, words(0, 0, 0, 2), Buffer.of(0xc4, 0xe0));
    expect(await read(xls([record(0x42, words(1251))], [label], 0x500))).toEqual([['Да']]);
  });

  test('encrypted, damaged and oversized files are refused by name', async () => {
    await expect(read(xls([record(0x2f, words(1))], []))).rejects.toThrow(/encrypted/);
    await expect(readBytes(compound('EncryptedPackage', Buffer.alloc(64)), 'a.xlsx')).rejects.toThrow(/encrypted/);
    await expect(read(xls([], [record(0x203, words(0, 0))]))).rejects.toThrow(/damaged/);
    await expect(read(xls([], []).subarray(0, 600))).rejects.toThrow(/cut short/);
    await expect(read(Buffer.concat([xls([], [])], 65 << 20))).rejects.toThrow(/limit of 64 MiB/);
  });

  test('a file whose sectors form a loop is refused', async () => {
    const bytes = xls([], []);
    const [directory, table] = [bytes.readInt32LE(48), bytes.readInt32LE(76)];
    bytes.writeInt32LE(directory, (table + 1) * 512 + directory * 4);
    await expect(read(bytes)).rejects.toThrow(/loop/);
  });

  test('a file too large for the header to list its allocation table is read', async () => {
    const stream = cfb.find(cfb.parse(xls([], [record(0x27e, words(0, 0, 0, (5 << 2) | 2, 0))])), 'Workbook')?.content;
    expect(await read(compound('Workbook', Buffer.concat([Buffer.from(stream ?? [])], 16 << 20)))).toEqual([[5]]);
  });

  test('XML saved as .xls is named as such', async () => {
    const xml = '<?xml version="1.0"?><Workbook xmlns="urn:schemas-microsoft-com:office:spreadsheet"/>';
    await expect(read(Buffer.from(xml))).rejects.toThrow(/Excel 2003 XML/);
  });

  test('text saved as .xls is read as what it is', async () => {
    expect((await readBytes(Buffer.from('a\tb\n1\t2\n'), 'a.xls')).rows).toEqual([[1, 2]]);
  });
});

describe('ODS', () => {
  async function read(rows: string, parts = {}) {
    const table = `<table:table table:name="s">${rows}</table:table>`;
    const content = `<office:document-content><office:body><office:spreadsheet>${table}</office:spreadsheet></office:body></office:document-content>`;
    return (await readBytes(await zipOf({ 'content.xml': content, ...parts }), 'a.ods', { header: false })).rows;
  }
  const row = (cells: string, repeats = 1) =>
    `<table:table-row table:number-rows-repeated="${repeats}">${cells}</table:table-row>`;
  const cell = (attributes: string, repeats = 1) =>
    `<table:table-cell ${attributes} table:number-columns-repeated="${repeats}"/>`;
  const SEVEN = 'office:value-type="float" office:value="7"';

  test('repeats are expanded, but not those of empty cells', async () => {
    const time = cell('office:value-type="time" office:time-value="PT08H05M01.5S"');
    const rows = await read(row(cell(SEVEN, 2) + time + cell('', 16_000), 2) + row(cell('', 16_384), 1_048_000));
    expect(rows).toEqual(Array(2).fill([7, 7, '08:05:01.5']));
  });

  test('text keeps its spaces and lines, without its comment', async () => {
    const text =
      '<office:annotation><text:p>no</text:p></office:annotation>\n<text:p>a<text:s text:c="2"/><text:span>b</text:span><text:tab/></text:p><text:p>c</text:p>';
    expect(await read(row(`<table:table-cell office:value-type="string">${text}</table:table-cell>`))).toEqual([
      ['a  b\t\nc'],
    ]);
  });

  test('midnight, stored as a date, is a time if its format shows one', async () => {
    const styles =
      '<a><b><n:date-style s:name="N1"><n:hours/></n:date-style><s:style s:name="ce1" s:data-style-name="N1"/></b></a>';
    const day = 'office:value-type="date" office:date-value="2024-02-29"';
    const rows = await read(row(cell(day) + cell(`${day} table:style-name="ce1"`)), { 'styles.xml': styles });
    expect(rows).toEqual([['2024-02-29', '2024-02-29T00:00:00']]);
  });

  test('runaway repeats and encryption are refused', async () => {
    await expect(read(row(cell(SEVEN, 16_000), 1_000_000))).rejects.toMatchObject({ code: 'LIMIT_EXCEEDED' });
    const merged = cell(`${SEVEN} table:number-rows-spanned="2"`, 100);
    await expect(read(row(merged, 1_000_000))).rejects.toThrow(/2,000,000 cells are merged/);
    await expect(
      read('', { 'META-INF/manifest.xml': '<m:manifest><m:encryption-data/></m:manifest>' }),
    ).rejects.toThrow(/encrypted/);
  });
});
