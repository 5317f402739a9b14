import { readFileSync } from 'node:fs';
import { inspect } from 'node:util';
import { conformanceTests } from '@decant/testkit';
import { copy, type Field, fromRecords, openStore, preview, target } from 'decant';
import { describe, expect, test, vi } from 'vitest';
import { readAll, scratch } from '../../../test/helpers.ts';
import { Answer, refusal, TOKEN } from '../../../test/servers/google.ts';
import { newSheet, type StoredCell, type StoredSheet, useSheets } from './sheets-server.ts';

const { google, createSpreadsheet } = useSheets();

const cell = (value: unknown, type?: string): StoredCell | undefined => {
  if (value === null || typeof value === 'object') return value ?? undefined;
  const kind = typeof value === 'boolean' ? 'bool' : typeof value;
  return { value: { [`${kind}Value`]: value }, ...(type && { format: { type } }) };
};
const sheetOf = (rows: unknown[][], properties: Partial<StoredSheet> = {}) =>
  newSheet({ rows: rows.map((row) => row.map((value) => cell(value))), ...properties });
const titlesOf = (sheets: StoredSheet[]) => sheets.map(({ title }) => title);
const people = (...ids: number[]) => fromRecords(ids.map((id) => ({ id, name: `n${id}` })));
const rowsOf = (...ids: number[]) => ids.map((id) => [id, `n${id}`]);

describe('conformance', () => {
  const createStore = () => openStore(createSpreadsheet().url);
  const enrolment = { createStore, supports: ['types', 'append'], longestText: 50_000 } as const;
  for (const { name, run } of conformanceTests(enrolment)) test(name, run);
});

describe('reading', () => {
  test('finds the table in a sheet that a person made, with its stored values', async () => {
    const { url } = createSpreadsheet([
      sheetOf([
        ['Orders in March'],
        [],
        [null, 'code', 'day', 'at', 'took', 'share', 'paid'],
        [null, '007', cell(45352, 'DATE'), cell(45352.5, 'DATE'), cell(1.5, 'TIME'), cell(0.12345, 'PERCENT'), true],
        [null, '008', cell(2, 'DATE'), cell(45352, 'DATE_TIME'), cell(0.25, 'TIME'), { value: { errorValue: {} } }],
        [{ format: { type: 'DATE' } }],
      ]),
    ]);
    const { names, rows, codes } = await readAll(url);
    expect(names).toEqual(['code', 'day', 'at', 'took', 'share', 'paid']);
    expect(rows).toEqual([
      ['007', '2024-03-01', '2024-03-01T12:00:00', '36:00:00', 0.12345, true],
      ['008', '1900-01-01', '2024-03-01T00:00:00', '06:00:00', null, null],
    ]);
    expect(codes).toEqual(expect.arrayContaining(['TITLE_SKIPPED', 'ERROR_CELLS']));
  });

  test("a person's formula gives its result, and null if that is empty text", async () => {
    const [two, empty] = ['=1+1', '=""'].map((formulaValue) => ({ value: { formulaValue } }));
    const { url } = createSpreadsheet([
      sheetOf([
        ['id', 'n'],
        [1, two],
        [2, empty],
        [empty, empty],
      ]),
    ]);
    expect(await readAll(url)).toMatchObject({
      types: ['integer', 'integer'],
      rows: [
        [1, 2],
        [2, null],
      ],
    });
  });

  test('a time keeps the date that its format hides, and a format that ends in UTC makes an instant', async () => {
    const shown = (type: string, pattern: string) => ({ value: { numberValue: 45352.5 }, format: { type, pattern } });
    const cells = [shown('TIME', 'h:mm'), shown('TIME', '[h]:mm'), shown('DATE_TIME', 'yyyy-mm-dd hh:mm" UTC"')];
    const { url } = createSpreadsheet([sheetOf([['a', 'b', 'c'], cells])]);
    expect((await readAll(url)).rows).toEqual([['2024-03-01T12:00:00', '1088460:00:00', '2024-03-01T12:00:00Z']]);
  });

  test('judges cells as a workbook is judged', async () => {
    const { url } = createSpreadsheet([
      sheetOf([['n', 'zip'], [1.234, cell('12345', 'TEXT')], ['N/A', cell('67890', 'TEXT')], [1e-7]]),
    ]);
    expect((await readAll(url)).rows).toEqual([
      [1.234, '12345'],
      [null, '67890'],
      [1e-7, null],
    ]);
  });

  test('takes the sheet from a link, by gid or by name', async () => {
    const { url } = createSpreadsheet([
      sheetOf([['a'], [1]]),
      sheetOf([['a'], [2]], { sheetId: 7, title: "Ann's A1" }),
    ]);
    for (const end of ['?gid=7#gid=7', '?usp=sharing&gid=7', '#gid=7&range=A1', "?gid=0#ann's a1"]) {
      expect((await readAll(url + end)).rows).toEqual([[2]]);
    }
    expect((await preview(`${url}#gid=7`)).dataset).toMatch(/#Ann's A1$/);
    await expect(readAll(`${url}#gid=8`)).rejects.toThrow('no sheet with gid 8');
    await expect(readAll(url)).rejects.toMatchObject({ code: 'AMBIGUOUS_DATASET' });
  });

  const tall = () => {
    const sheet = sheetOf([['id', 'name'], ...rowsOf(...Array.from({ length: 5000 }, (_, id) => id))]);
    sheet.gridProperties.rowCount = 9000;
    sheet.rows[8999] = [cell(-1), cell('last')];
    return { ...createSpreadsheet([sheet]), sheet };
  };

  test('goes on past blank pages, fetches each once, and previews from the first', async () => {
    const { url } = tall();
    const pages = () => google.calls.splice(0).flatMap(({ url }) => url.searchParams.getAll('ranges'));
    const { rows } = await readAll(`${url}#Sheet1`);
    expect([rows.length, rows.at(-1)]).toEqual([5001, [-1, 'last']]);
    expect(pages()).toHaveLength(6);
    expect((await preview(`${url}#Sheet1`, { rows: 1 })).rows).toEqual(rowsOf(0));
    expect(pages().length).toBeLessThan(4);
  });

  test('stops if rows are inserted between two pages', async () => {
    const { url, sheet } = tall();
    google.fault = (call) => void (call.url.search.includes('1925') && sheet.gridProperties.rowCount++);
    await expect(readAll(url)).rejects.toMatchObject({ code: 'CHANGED_MEANWHILE' });
  });

  test('leaves out a total that somebody put under a table of ours', async () => {
    const { url, sheets } = createSpreadsheet();
    await copy(fromRecords([10, 20, 40].map((n) => ({ name: `n${n}`, n }))), `${url}#Sheet1`);
    sheets[0].rows[4] = [cell('Total'), cell(70)];
    expect((await readAll(url)).rows.map(([, n]) => n)).toEqual([10, 20, 40]);
    await expect(copy(fromRecords([{ n: 1 }]), `${url}#Sheet1`, { mode: 'append' })).rejects.toThrow('totals');
  });

  test('refuses the notes of a later version', async () => {
    const metadata = [{ metadataId: 1, metadataKey: 'decant', metadataValue: '2 {}' }];
    await expect(readAll(createSpreadsheet([newSheet({ metadata })]).url)).rejects.toThrow('Upgrade Decant');
  });
});

describe('writing', () => {
  test('writes dates as dates and text as text, and a column that would be rounded as text', async () => {
    const { url, sheets } = createSpreadsheet();
    const records = [
      { text: '=1+1', day: '2024-03-01', at: '2024-03-01T21:00:00+09:00', big: 1, mixed: '1' },
      { text: "'x", day: null, at: null, big: 10n ** 18n, mixed: 10n ** 18n },
    ];
    const { notices } = await copy(fromRecords(records), `${url}#t`);
    expect(sheets[1].rows[1].slice(0, 4)).toMatchObject([
      cell('=1+1'),
      cell(45352, 'DATE'),
      cell(45352.5, 'DATE_TIME'),
      cell('1', 'TEXT'),
    ]);
    expect(notices).toContainEqual(expect.objectContaining({ code: 'STORED_AS_TEXT', field: 'big' }));
    expect((await readAll(url)).rows).toEqual([
      ['=1+1', '2024-03-01', '2024-03-01T12:00:00Z', 1, '1'],
      ["'x", null, null, 10n ** 18n, 10n ** 18n],
    ]);
  });

  test('keeps rows of nulls and untidy names', async () => {
    const { url } = createSpreadsheet();
    const records = [null, 1, null].map((value) => ({ ' a ': value, '2024': value, 'b\nc': value }));
    await copy(fromRecords(records), `${url}#t`);
    await copy(fromRecords(records), `${url}#t`, { mode: 'append' });
    const { names, rows } = await readAll(url);
    expect(names).toEqual(Object.keys(records[0]));
    expect(rows).toEqual([...records, ...records].map(Object.values));
  });

  test('keeps the empty string apart from null', async () => {
    const { url } = createSpreadsheet();
    await copy(fromRecords(['', null, 'a', ''].map((text) => ({ text }))), `${url}#t`);
    expect((await readAll(url)).rows).toEqual([[''], [null], ['a'], ['']]);
  });

  test('refuses two datasets whose names Google takes for the same', async () => {
    const { url } = createSpreadsheet([sheetOf([['id'], [0]], { title: 'a' })]);
    const folder = scratch({ 'a.csv': 'id\n1\n', 'A.tsv': 'id\n2\n' })();
    await expect(copy(folder, url, { mode: 'replace' })).rejects.toThrow('Two datasets');
    expect((await readAll(url)).rows).toEqual([[0]]);
  });

  test('does not append under a header that another run has replaced', async () => {
    const { url } = createSpreadsheet();
    await copy(people(1), `${url}#t`);
    const output = target(`${url}#t`, { mode: 'append' });
    await output.append({ id: 2, name: 'n2' });
    await output.prepare();
    await copy(fromRecords([{ price: 5, town: 'Ely' }]), `${url}#t`, { mode: 'replace' });
    await expect(output.commit()).rejects.toMatchObject({ code: 'CHANGED_MEANWHILE' });
    expect((await readAll(url)).rows).toEqual([[5, 'Ely']]);
  });

  test('replaces the cells of a sheet, and keeps the sheet', async () => {
    const { url, sheets } = createSpreadsheet([
      sheetOf(
        [
          ['a', 'b', 'c'],
          [1, 2, 3],
          [4, 5, 6],
        ],
        { sheetId: 5 },
      ),
    ]);
    await copy(people(1), `${url}#gid=5`, { mode: 'replace' });
    expect(sheets).toMatchObject([{ sheetId: 5, title: 'Sheet1' }]);
    expect(await readAll(url)).toMatchObject({ names: ['id', 'name'], rows: rowsOf(1) });
  });

  test("appends under a person's table, and overwrites nothing that is typed meanwhile", async () => {
    const { url, sheets } = createSpreadsheet([sheetOf([['People'], [], [null, 'Name', 'ID'], [null, 'n1', 1]])]);
    const output = target(`${url}#Sheet1`, { mode: 'append' });
    await output.append({ id: 2, name: 'n2' });
    await output.prepare();
    sheets[0].rows[4] = [undefined, cell('n3'), cell(3)];
    await output.commit();
    expect((await readAll(url, { select: ['ID', 'Name'] })).rows).toEqual(rowsOf(1, 2, 3));
  });

  test.each(['create', 'append', 'replace'] as const)(
    '%s writes each row once, though answers are lost',
    async (mode) => {
      const { url, sheets } = createSpreadsheet();
      if (mode !== 'create') await copy(people(1), `${url}#t`);
      let count = 0;
      const faults = [refusal(429, 'Quota exceeded.'), 'lost', refusal(503, 'Unavailable.'), undefined] as const;
      google.fault = () => faults[count++ % faults.length];
      await copy(people(2, 3), `${url}#t`, { mode });
      expect((await readAll(url)).rows).toEqual(mode === 'append' ? rowsOf(1, 2, 3) : rowsOf(2, 3));
      expect(sheets.map(({ title, metadata }) => [title, metadata.length])).toEqual([
        ['Sheet1', 0],
        ['t', 1],
      ]);
    },
  );

  test('a store lands whole or not at all, and leaves no staging sheet', async () => {
    const { url, sheets } = createSpreadsheet();
    const folder = scratch({ 'a.csv': 'id\n1\n', 'b.csv': 'id\n2\n' })();
    google.fault = ({ body }) => (body.includes('"title":"b"') ? refusal(500, 'Internal error.') : undefined);
    await expect(copy(folder, url)).rejects.toThrow('Google answered 500');
    expect(titlesOf(sheets)).toEqual(['Sheet1']);
    google.fault = () => undefined;
    await copy(folder, url);
    expect(titlesOf(sheets)).toEqual(['Sheet1', 'a', 'b']);
  });

  test("clears a killed run's staging sheet, but not a live one's", async () => {
    const [dead, live] = [0, Date.now()].map((time, index) =>
      sheetOf([['a']], { sheetId: index + 1, title: `decant-staging-1-${time}-1`, hidden: true }),
    );
    const { url, sheets } = createSpreadsheet([newSheet({}), dead, live]);
    await copy(people(1), `${url}#t`);
    expect(titlesOf(sheets)).toEqual(['Sheet1', live.title, 't']);
    expect(await openStore(url).datasetNames()).toEqual(['t']);
  });

  test('refuses what is past the limits before it sends any rows', async () => {
    const { url } = createSpreadsheet([newSheet({ gridProperties: { rowCount: 999_999, columnCount: 10 } })]);
    await expect(copy(people(1, 2, 3, 4, 5), `${url}#t`)).rejects.toThrow('10,000,000 cells');
    await expect(copy(fromRecords([{ a: 'x'.repeat(50_001) }]), `${url}#t`)).rejects.toThrow(
      /row 1, field "a".*50,000/,
    );
    expect(google.calls.filter(({ method }) => method === 'POST')).toEqual([]);
  });

  test('refuses to append a code to a column of numbers', async () => {
    const { url } = createSpreadsheet();
    await copy(people(1), `${url}#t`);
    await expect(copy(fromRecords([{ id: '007' }]), `${url}#t`, { mode: 'append' })).rejects.toThrow(
      'looks like a code',
    );
  });

  test('destroys the last sheet', async () => {
    const store = openStore(createSpreadsheet([sheetOf([['a'], [1]])]).url);
    await store.destroyDataset('Sheet1');
    expect(await store.datasetNames()).toEqual([]);
  });
});

describe('credentials', () => {
  test('a refusal says what to do, and shows no token', async () => {
    google.fault = () => refusal(403, 'The caller does not have permission');
    const error = await readAll(createSpreadsheet().url).catch((error) => error);
    expect(error.message).toContain('Share the spreadsheet');
    expect(inspect(error, { depth: 9 })).not.toContain(TOKEN);
    expect(google.calls.map(({ headers }) => 'authorization' in headers)).toEqual([true, false]);
  });

  test('that have expired are named as the cause, after the link has been tried', async () => {
    const path = process.env.GOOGLE_APPLICATION_CREDENTIALS ?? '';
    const key = readFileSync(path, 'utf8').replace('/token', '/expired');
    vi.stubEnv('GOOGLE_APPLICATION_CREDENTIALS', scratch({ key })('key'));
    google.fault = () => new Answer(400, { error: 'invalid_grant' });
    await expect(readAll(createSpreadsheet().url)).rejects.toThrow(
      /refused the credentials.*by its link.*Log in again/,
    );
  });

  test('an Excel file in Drive, which the API refuses, is read by its link', async () => {
    const path = scratch()('book.xlsx');
    await copy(people(1), `${path}#t`);
    const refused = refusal(400, 'This operation is not supported for this document', 'failedPrecondition');
    google.fault = ({ url }) => (url.pathname.endsWith('/export') ? new Answer(200, readFileSync(path)) : refused);
    const { url } = createSpreadsheet();
    expect((await readAll(url)).rows).toEqual(rowsOf(1));
    await expect(copy(people(2), `${url}#new`)).rejects.toThrow('Save as Google Sheets');
  });

  test('follow no redirect', async () => {
    google.fault = () => new Answer(307, '', { location: `${google.origin}/elsewhere` });
    await expect(readAll(createSpreadsheet().url)).rejects.toThrow('307');
    expect(google.calls).toHaveLength(1);
  });

  test('a damaged key file is not quoted', async () => {
    vi.stubEnv('GOOGLE_APPLICATION_CREDENTIALS', scratch({ key: 'hunter2' })('key'));
    await expect(readAll(createSpreadsheet().url)).rejects.toThrow(/^(?!.*hunter2).*could not be loaded/);
  });

  test('with none, a private spreadsheet says how to get in', async () => {
    google.signOut();
    google.fault = () => new Answer(200, '<!DOCTYPE html><p>Sign in', { 'content-type': 'text/html' });
    await expect(readAll(createSpreadsheet().url)).rejects.toThrow(/web page.*GOOGLE_APPLICATION_CREDENTIALS/);
  });

  test('with none, a shared one is read as a workbook', async () => {
    const path = scratch()('book.xlsx');
    const fields: Field[] = [{ name: 'day', type: 'date' }];
    await copy(fromRecords([{ day: '2024-03-01' }], { fields }), `${path}#Days`);
    google.signOut();
    google.fault = () => new Answer(200, readFileSync(path));
    const { url } = createSpreadsheet();
    expect(await readAll(`${url}#gid=7`)).toMatchObject({ rows: [['2024-03-01']], types: ['date'] });
    expect(google.calls.map(({ url }) => url.search)).toEqual(['?format=xlsx&gid=7']);
    await expect(copy(people(1), `${url}#t`)).rejects.toThrow('can only be read. There are no Google credentials');
  });
});
