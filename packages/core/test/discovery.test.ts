import { copy, describe, fromBytes } from 'decant';
import { expect, test } from 'vitest';
import { readAll, readText, scratch } from '../../../test/helpers.ts';

const TABLE = 'code,item,qty\nK7,rope,12\nM2,tarp,30\n';
const CONTENT = {
  names: ['code', 'item', 'qty'],
  rows: [
    ['K7', 'rope', 12],
    ['M2', 'tarp', 30],
  ],
};

test.each([
  ['a title', `Depot inventory,,\n,,\n${TABLE}`, 'TITLE_SKIPPED'],
  ['a bare title', `Depot inventory\n${TABLE}`, 'TITLE_SKIPPED'],
  ['a title with commas in it', `Counted by the night shift,on Monday, 4 May, 2026\n${TABLE}`, 'TITLE_SKIPPED'],
  ['properties', `Depot:,North\nCounted:,2026-05-04\n\n${TABLE}`, 'TITLE_SKIPPED'],
  ['blank rows', 'code,item,qty\n\nK7,rope,12\n,,\nM2,tarp,30\n\n\n', 'BLANK_ROWS_SKIPPED'],
  ['blank columns beside it', ',code,item,qty,\n,K7,rope,12,\n,M2,tarp,30,\n', 'BLANK_COLUMNS_SKIPPED'],
  ['notes below', `${TABLE}\nSource: the depot\n* Counted by hand\n`, 'NOTES_SKIPPED'],
  ['totals', `${TABLE}Total,,42\n`, 'TOTALS_SKIPPED'],
  ['a Markdown fence', `\`\`\`csv\n${TABLE}\`\`\`\n`, 'NOTES_SKIPPED'],
])('finds the table in a file with %s, and says what it left out', async (_, text, code) => {
  const read = await readText(text);
  expect(read).toMatchObject(CONTENT);
  expect(read.codes).toContain(code);
});

test.each([
  ['a total that is not the sum', `${TABLE}Total,,50\n`],
  ['a sparse last row', `${TABLE}Z9,,\n`],
  ['a sparse first row', 'code,item,qty\nA1,,\nK7,rope,12\nM2,tarp,30\n'],
  ['words in a first row of data', 'code,item,qty\nA1,net,unknown\nK7,rope,12\nM2,tarp,30\n'],
  ['a row that starts with #', 'code,item,qty\n#1,net,3\nK7,rope,12\nM2,tarp,30\n'],
])('keeps %s as data', async (_, text) => {
  const { rows, names } = await readText(text);
  expect([names, rows.length]).toEqual([CONTENT.names, 3]);
});

test.each([
  ['padded names', ' code , item \nK7,rope\n', ['code', 'item']],
  ['repeats that collide with their numbers', 'fax,fax,fax_2,fax_3\np,q,r,s\n', ['fax', 'fax_4', 'fax_2', 'fax_3']],
  ['a blank name over an empty column', 'code,,qty\nK7,,1\n', ['code', 'field_2', 'qty']],
  ['years as names', 'country,2024,2025\nChile,1.5,2.5\nPeru,3.5,4.5\n', ['country', '2024', '2025']],
  [
    'a header on two rows',
    'site,rain,,wind,\n,min,max,min,max\nA,1,2,3,4\nB,5,6,7,8\n',
    ['site', 'rain min', 'rain max', 'wind min', 'wind max'],
  ],
  ['a row of units', 'site,high,sun,n\n,degC,hours,-\nA,1.5,2,1\nB,5.5,6,2\n', ['site', 'high degC', 'sun hours', 'n']],
  ['no header', '7,0.5,2026-01-01\n8,1.5,2026-01-02\n9,2.5,2026-01-03\n', ['field_1', 'field_2', 'field_3']],
])('names the fields of a file with %s', async (_, text, names) => {
  expect((await readText(text)).names).toEqual(names);
});

test.each([
  'task,owner\nFix,Al\nPaint,Bo\n* Call,Cy\n',
  'event,user\nlogin,al\nlogin,bo\nUpdated: invoice 7,cy\n',
  'title,author,year\nEmma,Austen,1815\nKim,Kipling,1901\nSource Code: A Life,Gray,\n',
  'name,desc,price\nRug,wool,5\nMat,jute,6\nThe Long Road to the End of the World,,\n',
  'code\nA\n\n* B\n',
  'my full name\n\nAnn\nBob\n',
  'id,name,qty\n1,A,\n2,B,\n3,Sum Ting,\n',
  'name,qty\nA,0\nB,0\nTotal Gas,0\n',
  'name,qty\nA,1\nB,2\nTotal Recall,3\n',
  'name,salary\nAnn,[redacted]\nBob,5\nCy,6\n',
  'name,,amount\nAnn,Lee,pending\nBo,Ray,5\nCy,Do,6\n',
  'address\n1 Main St, Leeds\n2 High St, York\n3 Low St, Hull\n',
  'name,,\nAnn,Paris,FR\nBob,Rome,IT\nCy,Oslo,NO\n',
  '2023,2024\n5,2024\n2001,7\n8,9\n',
])('every line of %j after the first is a row', async (text) => {
  const { rows, facts } = await readText(text);
  expect([facts.headerLines, rows.length]).toEqual([[1], 3]);
});

test('a header is not dropped for the sake of wider rows below it', async () => {
  const text = 'name,email\nAnn,a@x\nBob,b@x,extra,more\nCy,c@x,1,2\nDi,d@x,3,4\nEd,e@x,5,6\n';
  await expect(readText(text)).rejects.toThrow(/line 3: The row has 4 cells/);
});

test('a file with no header loses no row, and one with only a header has fields', async () => {
  expect((await readText('7,0.5\n8,1.5\n9,2.5\n')).rows).toEqual([
    [7, 0.5],
    [8, 1.5],
    [9, 2.5],
  ]);
  expect(await readText('code,qty\n')).toMatchObject({ names: ['code', 'qty'], rows: [] });
  expect(await readText('')).toMatchObject({ names: [], codes: ['EMPTY_SOURCE'] });
});

test('names that JavaScript treats specially are ordinary keys', async () => {
  for await (const record of fromBytes('__proto__,toString,n\np,q,1\n', { name: 'a.csv' }).records()) {
    expect(Object.entries(record)).toEqual([
      ['__proto__', 'p'],
      ['toString', 'q'],
      ['n', 1],
    ]);
  }
  expect.assertions(1);
});

test('a writer that leaves off empty cells at the end is read as it is', async () => {
  const { rows } = await readText('a,b,c\n1,x,y\n2,x\n3\n4,x\n5,x,y\n');
  expect(rows).toEqual([
    [1, 'x', 'y'],
    [2, 'x', null],
    [3, null, null],
    [4, 'x', null],
    [5, 'x', 'y'],
  ]);
});

test('a second table stops a copy, is counted by describe, and can be chosen by range', async () => {
  const path = scratch({ 'a.csv': `${TABLE}\nvan,driver,km\nV1,Ida,80\nV2,Leo,95\n` });
  await expect(copy(path('a.csv'), path('b.csv'))).rejects.toThrow(/second table starts at line 5.*--range 5:/);
  expect(await describe(path('a.csv'))).toMatchObject({ rowCount: 2, badRows: { count: 3 } });
  expect(await readAll(path('a.csv'), { range: '1:3' })).toMatchObject(CONTENT);
  expect((await readAll(path('a.csv'), { range: 'B5:C7' })).rows).toEqual([
    ['Ida', 80],
    ['Leo', 95],
  ]);
});

test('--header overrules the guess', async () => {
  expect((await readText(TABLE, { header: false })).rows).toHaveLength(3);
  expect(await readText(`x,y,z\n${TABLE}`, { header: 2 })).toMatchObject(CONTENT);
});
