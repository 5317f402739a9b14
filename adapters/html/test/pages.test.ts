import { readFileSync } from 'node:fs';
import { copy, fromRecords, openStore } from 'decant';
import { describe, expect, test } from 'vitest';
import { readAll, readText, scratch } from '../../../test/helpers.ts';

const read = (html: string | Uint8Array, options = {}) => readText(html, { name: 'page.html', ...options });
const table = (rows: string, attributes = '') => `<table${attributes}>${rows}</table>`;
const PEOPLE = '<tr><th>id<th>name<tr><td>1<td>ann';

describe('reading', () => {
  test('repeats spanning cells, within their row group', async () => {
    const { rows } = await read(
      table('<tr><th>a<th>b<th>c<tr><td rowspan=0>x<td colspan=2>y<tr><td>p<td rowspan=9>q<tbody><tr><td>r<td>s'),
    );
    expect(rows).toEqual([
      ['x', 'y', 'y'],
      ['x', 'p', 'q'],
      ['r', 's', null],
    ]);
  });

  test('joins header rows, and reports a title and a total', async () => {
    const { names, rows, codes } = await read(
      table(`<thead><tr><th colspan=99>Rain<tr><th rowspan=2>city<th colspan=2>mm<tr><th>min<th>max</thead>
        <tfoot><tr><td>Total<td>4<td>6</tfoot><tr><th>Oslo<td>1<td>2<tr><th>Bern<td>3<td>4`),
    );
    expect(names).toEqual(['city', 'mm min', 'mm max']);
    expect(rows).toEqual([
      ['Oslo', 1, 2],
      ['Bern', 3, 4],
    ]);
    expect(codes).toEqual(['TITLE_SKIPPED', 'HEADER_JOINED', expect.stringMatching(/TOTAL/)]);
  });

  test('takes a marked header even if it looks like data, and finds an unmarked one', async () => {
    expect((await read(table('<tr><th>5<th>7<tr><td>1<td>2'))).names).toEqual(['5', '7']);
    expect((await read(table('<tr><td>id<td>n<tr><td>1<td>2'))).names).toEqual(['id', 'n']);
  });

  test.each([
    ['  two\n   <b>words</b> ', 'two words'],
    ['one <br> two', 'one\ntwo'],
    ['<ul><li>a<li>b</ul>', 'a\nb'],
    ['<span style="display: none">0042</span>x<script>1</script>', 'x'],
    ['10<sup>2</sup>', '10^2'],
    ['1<sup>1'.repeat(60), `1${'^11'.repeat(59)}^1`],
    ['<table>a<b>b</b>c<tr><td>d</td>e</table>', 'abce\nd'],
    ['<pre>a  b</pre>', 'a  b'],
    ['&lt;i&gt; &amp; &euro;', '<i> & €'],
    ['&nbsp;', null],
    ['<input value=7>', 7],
    ['<select><option>a<option selected>b</select>', 'b'],
    ['<img alt=Yes>', 'Yes'],
    ['<img alt=Flag> Peru', 'Peru'],
    ['00420', '00420'],
  ])('reads the cell %j as shown', async (cell, text) => {
    expect((await read(table(`<tr><th>id<th>v<tr><td>1<td>${cell}`), { dataset: '0' })).rows).toEqual([[1, text]]);
  });

  test('keeps a first row that has only its own heading', async () => {
    expect((await read(table('<tr><th>city<th>n<tr><th>Oslo<td><tr><th>Bern<td>3'))).rows).toEqual([
      ['Oslo', null],
      ['Bern', 3],
    ]);
  });

  test('names tables by id, caption or index, nested ones too', async () => {
    const path = scratch({
      'a.html':
        table(`<tr><th>k<th>v<tr><td>x<td>${table(PEOPLE)}`, ' id=outer') +
        table(`<caption>The rest</caption>${PEOPLE}`),
    })('a.html');
    expect(await openStore(path).datasetNames()).toEqual(['outer', '1', 'The rest']);
    expect((await readAll(`${path}#0`)).rows).toEqual([['x', 'id name\n1 ann']]);
    expect((await readAll(`${path}#1`)).rows).toEqual([[1, 'ann']]);
    await expect(readAll(path)).rejects.toMatchObject({ code: 'AMBIGUOUS_DATASET' });
  });

  test('goes by content, whatever the name', async () => {
    const path = scratch({ 'export.xls': `<html><body>${table(PEOPLE)}` })('export.xls');
    expect((await readAll(path)).rows).toEqual([[1, 'ann']]);
  });

  test('decodes by the declared charset, or else as told', async () => {
    const latin = (head: string) => Buffer.from(head + table('<tr><th>name<tr><td>Zoë'), 'latin1');
    expect((await read(latin('<meta charset="iso-8859-1">'))).rows).toEqual([['Zoë']]);
    await expect(read(latin(''))).rejects.toThrow('--encoding');
    expect((await read(latin(''), { encoding: 'latin1' })).rows).toEqual([['Zoë']]);
  });

  test.each([
    ['is cut short', `<table>${PEOPLE}`, /cut short/],
    ['is cut short after an inner table', `<table><tr><td>${table(PEOPLE)}`, /cut short/],
    ['has no table', '<html><p>Please sign in.</p></html>', /no tables/],
    ['has too many elements', table('<td>'.repeat(1_000_001)), /1,000,000 elements/],
    ['nests without end', '<div>'.repeat(500_000), /nest deeper/],
    ['repeats a long text', table(`<tr><td colspan=1000>${'x'.repeat(200_000)}`), /128 MiB of text/],
    ['has too many bytes', table(' '.repeat(33 << 20)), /32 MiB/],
    ['spans too much', table(`<tr>${'<td colspan=1000 rowspan=0>x'.repeat(9)}${'<tr>'.repeat(2000)}`), /spans more/],
  ])('refuses a page that %s', async (_, html, message) => {
    await expect(read(html)).rejects.toThrow(message);
  });
});

describe('writing', () => {
  const records = [{ id: 2, name: '<script>é</script>' }];

  test('escapes values and names, and reads them back', async () => {
    const path = scratch()('a.html');
    await copy(fromRecords([{ '"><img>': '</td><script>\r\u0085' }]), `${path}#<b>`);
    expect(readFileSync(path, 'utf8')).not.toMatch(/<script|<img|<b>/);
    expect(await readAll(`${path}#<b>`)).toMatchObject({ names: ['"><img>'], rows: [['</td><script>\r\u0085']] });
  });

  test('refuses NUL, which a parser would drop', async () => {
    await expect(copy(fromRecords([{ a: 'x\0' }]), scratch()('a.html#t'))).rejects.toThrow(/row 1.*NUL/);
  });

  test('changes nothing in a page but the table', async () => {
    const [top, bottom] = [
      '\ufeff<!DOCTYPE html>\r\n<BODY><!-- ü --><p class=x>😀 Hi\n',
      '<script>"</body>"</script></BODY>\n',
    ];
    const path = scratch({
      'a.html': top + table(`<caption><i>Us</i></caption>${PEOPLE}`, ' id=t class=wide') + bottom,
    })('a.html');
    await copy(fromRecords(records), `${path}#t`, { mode: 'replace' });
    await copy(fromRecords(records), `${path}#more`);
    expect(readFileSync(path, 'utf8')).toMatch(/<table id="t" class="wide".*\n<caption><i>Us<\/i>/);
    expect((await readAll(`${path}#t`)).rows).toEqual([[2, '<script>é</script>']]);
    const store = openStore(path);
    await store.destroyDataset('more');
    await store.destroyDataset('t');
    expect(readFileSync(path, 'utf8')).toBe(top + bottom.replace('</BODY>', '\n</BODY>'));
  });

  test.each([
    ['replace', table(`<tr><td>${table(PEOPLE)}`), /other tables/],
    ['replace', table(`<p>A stray note</p>${PEOPLE}`), /outside its cells/],
    ['replace', table(`<script>sort()</script>${PEOPLE}`), /script/],
    ['replace', `<meta charset=latin1>${table(PEOPLE)}`, /windows-1252/],
    ['append', table(PEOPLE), /did not write/],
  ] as const)('refuses to %s where something would be lost: %s', async (mode, html, message) => {
    const path = scratch({ 'a.html': html })('a.html');
    await expect(copy(fromRecords(records), `${path}#0`, { mode })).rejects.toThrow(message);
    expect(readFileSync(path, 'utf8')).toBe(html);
  });
});
