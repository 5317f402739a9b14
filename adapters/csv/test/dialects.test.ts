import { LIMITS } from '@decant/core';
import { expect, test } from 'vitest';
import { readText } from '../../../test/helpers.ts';

const FRUIT = {
  names: ['fruit', 'kg'],
  rows: [
    ['pear', 4],
    ['lime', 6],
  ],
};

test.each([
  ['commas', 'fruit,kg\npear,4\nlime,6\n'],
  ['semicolons', 'fruit;kg\npear;4\nlime;6\n'],
  ['tabs', 'fruit\tkg\npear\t4\nlime\t6\n'],
  ['pipes', 'fruit|kg\npear|4\nlime|6\n'],
  ['carets', 'fruit^kg\npear^4\nlime^6\n'],
  ['spaces', 'fruit kg\npear 4\nlime 6\n'],
  ['CRLF', 'fruit,kg\r\npear,4\r\nlime,6\r\n'],
  ['CR', 'fruit,kg\rpear,4\rlime,6\r'],
  ['mixed line ends, and none at the end', 'fruit,kg\r\npear,4\nlime,6'],
  ['a sep= line', 'sep=;\r\nfruit;kg\r\npear;4\r\nlime;6\r\n'],
  ['a byte order mark before a quote', '\ufeff"fruit",kg\npear,4\nlime,6\n'],
  ['every cell quoted', '"fruit","kg"\n"pear","4"\n"lime","6"\n'],
  ['single quotes', "'fruit','kg'\n'pear',4\n'lime',6\n"],
  ['spaces after delimiters', 'fruit, kg\n"pear", 4\n"lime", 6\n'],
  ['a delimiter at the end of each line', 'fruit,kg,\npear,4,\nlime,6,\n'],
  ['a delimiter at the end of the rows alone', 'fruit,kg\npear,4,\nlime,6,\n'],
  ['comments', '# harvest\n# 2026\nfruit,kg\npear,4\n# late\nlime,6\n'],
  ['UTF-16 with tabs', Buffer.from('\ufefffruit\tkg\r\npear\t4\r\nlime\t6\r\n', 'utf16le')],
  ['big-endian UTF-16', Buffer.from('\ufefffruit,kg\npear,4\nlime,6\n', 'utf16le').swap16()],
])('reads a file with %s', async (_, content) => {
  expect(await readText(content)).toMatchObject(FRUIT);
  expect(await readText(content, { name: 'export.txt' })).toMatchObject(FRUIT);
});

test.each([
  ['an inch mark in a bare cell', 'part,n\n2" screw,1\nnut,2\n9" rod,3\n', ['2" screw', 'nut', '9" rod']],
  ['doubled quotes and line breaks', 'part,n\n"a ""b""\r\nc",1\n', ['a "b"\r\nc']],
  ['backslash escapes', 'part,n\n"a \\"b\\", c",1\n"C:\\temp",2\n', ['a "b", c', 'C:\\temp']],
  ['a backslash before a closing quote', 'part,n\n"C:\\",1\n"D:\\",2\n', ['C:\\', 'D:\\']],
  ['one column with a late semicolon', 'colour\nteal\nochre\nblack;white\n', ['teal', 'ochre', 'black;white']],
  ['one column of decimal commas', 'kg\n1,5\n22,25\n', [1.5, 22.25]],
  ['null beside its look-alikes', 's,n\n"",1\n,2\nNULL,3\n\\N,4\nz,5\n', ['', null, 'NULL', '\\N', 'z']],
])('keeps the values of %s', async (_, content, values) => {
  expect((await readText(content)).rows.map(([first]) => first)).toEqual(values);
});

test('a delimiter inside single quotes does not decide the dialect', async () => {
  const { facts } = await readText("1 # 'elm st' # 'ayr, uk'\n2 # 'oak rd' # 'ely, uk'\n3 # 'ash ln' # 'rye, uk'\n");
  expect(facts.dialect.delimiter).toBe('#');
});

test('a close call between delimiters is reported', async () => {
  expect((await readText('a;b|c\nd;e|f\n')).codes).toContain('DELIMITER_DOUBTFUL');
  expect((await readText('item;price\ntea;1,5\njam;2,5\n')).codes).toEqual([]);
});

test('a quote that swallows whole rows of a TSV file is reported', async () => {
  expect((await readText('id\tname\n1\t"Al\n2\tx\n3\t6"\n4\tz\n')).codes).toContain('QUOTES_DOUBTFUL');
});

test('what first appears after the sample is read all the same', async () => {
  const { rows, codes } = await readText(`town,n\n${'Oslo,1\n'.repeat(60_000)}Tromsø,2\n"the \\"old\\" town",3\n`);
  expect(rows.slice(-2)).toEqual([
    ['Tromsø', 2],
    ['the "old" town', 3],
  ]);
  expect(codes).toEqual(['BACKSLASHED_QUOTES']);
});

test('options overrule the guesses', async () => {
  expect(await readText('% a, b\nfruit::kg\npear::4\nlime::6\n', { delimiter: '::', comment: '%' })).toMatchObject(
    FRUIT,
  );
  expect((await readText('a,b\n"x,1\n', { quote: 'none' })).rows).toEqual([['"x', 1]]);
  const euro = Buffer.from('sign,n\n\x80\xe9,1\n', 'latin1');
  expect((await readText(euro, { encoding: 'windows-1252' })).rows).toEqual([['€é', 1]]);
});

test.each([
  ['bytes that are not UTF-8', Buffer.from('town,n\nOslo,1\nTroms\xf8,2\n', 'latin1'), /line 3: .*--encoding/],
  ['too many cells', 'k,v\n1,a\n2,b,c\n3,d\n4,e\n', /line 3: The row has 3 cells.*--rejects/],
  ['a row cut short', 'k,v,w\n1,a,x\n2,b,y\n3,c\n', /line 4: The row has 2 cells/],
  ['a broken header below a title', 'Stock\n"k,v\nx,a\ny,b\n', /line 2: A quote opens a cell and is not closed/],
  ['a broken header below a blank line', '\n"k,v\nx,a\ny,b\n', /line 2: A quote opens a cell and is not closed/],
  ['an unclosed quote', 'k,v\n1,a\n2,"b\n3,c\n', /line 3: A quote opens a cell and is not closed/],
  ['a PDF', '%PDF-1.7', /a PDF document/],
  ['too many fields', `${'a,'.repeat(LIMITS.fields + 1)}\n`, /limit of 20,000 fields/],
  ['a runaway cell', `k,v\n1,"${'x'.repeat(LIMITS.rowBytes + 2 ** 20)}`, /line 2: .*limit of 32 MiB/],
])('refuses %s, and names the cause', async (_, content, message) => {
  await expect(readText(content)).rejects.toThrow(message);
});
