import { execFile } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { promisify } from 'node:util';
import { copy } from 'decant';
import exceljs from 'exceljs';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { readAll } from '../../../test/helpers.ts';
import { lacks } from '../../../test/servers/server.ts';

const HEADER = 'id,price,paid,day,at,instant,clock,zip,big,note\n';
const FIRST = `1,19.90,true,2024-02-29,2024-02-29T08:15:00.5,2024-06-01T12:00:00Z,08:30:00,00420,12345678901234567890,=1+1\n`;
const SECOND = `2,-0.50,false,1900-03-01,1999-12-31T23:59:59,1999-12-31T23:59:59Z,23:59:59,14725,12345678901234567891," Zoë 😀 <&>\n_x0041_  ${'日本'.repeat(3000)}"\n`;

describe.skipIf(lacks('soffice'))('LibreOffice', { timeout: 120_000 }, () => {
  let folder = '';
  const at = (name: string) => join(folder, name);
  const convert = (format: string, ...names: string[]) => {
    const profile = `-env:UserInstallation=${pathToFileURL(at('profile'))}`;
    return promisify(execFile)('soffice', [
      profile,
      '--headless',
      '--convert-to',
      format,
      '--outdir',
      at('saved'),
      ...names.map(at),
    ]);
  };

  beforeAll(async () => {
    folder = mkdtempSync(join(tmpdir(), 'decant-test-'));
    for (const [name, rows] of Object.entries({ first: FIRST, second: SECOND, both: FIRST + SECOND }))
      writeFileSync(at(`${name}.csv`), HEADER + rows);
    await copy(at('first.csv'), at('ours.xlsx#orders'));
    await copy(at('second.csv'), at('ours.xlsx#orders'), { mode: 'append' });

    const workbook = new exceljs.Workbook();
    const sheet = workbook.addWorksheet('sums');
    sheet.addRows([
      ['group', 'number', 'text', 'flag', 'broken'],
      ['a', { formula: '1-1' }, { formula: '"x"&"y"' }, { formula: '1=2' }, { formula: '1/0' }],
      [null, { formula: '5/2' }, { formula: '""' }, { formula: '1=1' }, 4],
    ]);
    sheet.getColumn(4).numFmt = '"TRUE";"TRUE";"FALSE"';
    sheet.mergeCells('A2:A3');
    await workbook.xlsx.writeFile(at('formulas.xlsx'));
    await copy(at('first.csv'), at('formulas.xlsx#added: a sheet'));
  });
  afterAll(() => rmSync(folder, { recursive: true, force: true }));

  test('shows the values that were written', async () => {
    await convert('csv:Text - txt - csv (StarCalc):44,34,76', 'ours.xlsx');
    const shown = [
      '1,19.90,TRUE,2024-02-29,2024-02-29 08:15:00.500,2024-06-01 12:00:00 UTC,08:30:00,00420,12345678901234567890,=1+1\n',
      `2,-0.50,FALSE,1900-03-01,1999-12-31 23:59:59,1999-12-31 23:59:59 UTC,23:59:59,14725,12345678901234567891,${SECOND.slice(SECOND.indexOf('"'))}`,
    ];
    expect(readFileSync(at('saved/ours.csv'), 'utf8')).toBe(HEADER + shown.join(''));
  });

  test.each(['xlsx', 'xls', 'ods'])('saves %s that reads the same', async (format) => {
    await convert(format, 'ours.xlsx', 'formulas.xlsx');
    const [saved, original] = [await readAll(at(`saved/ours.${format}`)), await readAll(at('both.csv'))];
    expect([saved.names, saved.types, saved.rows]).toEqual([original.names, original.types, original.rows]);

    const sums = await readAll(at(`saved/formulas.${format}#sums`));
    expect(sums.rows).toEqual([
      ['a', 0, 'xy', false, null],
      ['a', 2.5, null, true, 4],
    ]);
    expect(sums.codes).toContain('ERROR_CELLS');
    expect((await readAll(at(`saved/formulas.${format}#added_ a sheet`))).rows).toHaveLength(1);
  });
});
