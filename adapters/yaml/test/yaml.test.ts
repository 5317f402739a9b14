import { mkdirSync, readdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { copy, Decimal, fromRecords, target } from 'decant';
import { describe, expect, test } from 'vitest';
import { parse } from 'yaml';
import { readAll, readText, scratch } from '../../../test/helpers.ts';

const read = (text: string) => readText(text, { name: 'data.yaml' });

describe('a file', () => {
  test.each([
    ['a list', '- {id: 1}\n- id: 2\n'],
    ['lines that end in CR', '- id: 1\r- id: 2\r'],
    ['documents', '---\nid: 1\n---\nid: 2\n---\n'],
    ['a list in a mapping', 'version: 3\nitems:\n  - id: 1\n  - id: 2\n'],
  ])('reads %s', async (_, text) => {
    expect((await read(text)).rows).toEqual([[1], [2]]);
  });

  test.each([
    ['00420', '00420'],
    ['+4915112345', '+4915112345'],
    ['no', 'no'],
    ['"12"', '12'],
    ['0x1F', 31],
    ['-.5', -0.5],
    ['12345678901234567890', 12345678901234567890n],
    ['0.12345678901234567891', new Decimal('0.12345678901234567891')],
    ['0x20000000000001', 2n ** 53n + 1n],
    ['-.inf', Number.NEGATIVE_INFINITY],
    ['!!int "007"', 7],
    ['~', null],
    ['!!timestamp 2024-01-31', '2024-01-31'],
  ])('reads %s without loss', async (text, value) => {
    expect((await read(`- v: ${text}`)).rows).toEqual([[value]]);
  });

  test('follows aliases and merges, however many', async () => {
    const { rows } = await read(`- &base {a: 1, b: 2}\n${'- {b: 3, <<: *base}\n'.repeat(500)}`);
    expect([rows.length, rows[500]]).toEqual([501, [1, 3]]);
  });

  test('reads the numbers and booleans of version 1.1, if it is named', async () => {
    expect((await read('%YAML 1.1\n---\n- {a: no, b: 1_000, c: 1:30, d: -010, e: 0b11}')).rows).toEqual([
      [false, 1000, 90, -8, 3],
    ]);
  });

  test('keeps the order of fields whose names are numbers', async () => {
    const at = scratch({ 'a.yml': '- {name: x, 2021: 1, 2020: 2}' });
    await copy(at('a.yml'), at('b.yml'));
    expect(readFileSync(at('b.yml'), 'utf8')).toBe('- name: x\n  "2021": 1\n  "2020": 2\n');
  });

  test('reads and extends a long list in pieces, which share anchors and count lines', async () => {
    const list = `---\n- &base {a: 1}\n${'- <<: *base\n  text: |+\n    - x\n\n'.repeat(6000)}`;
    const path = scratch({ 'a.yml': list })('a.yml');
    await copy(fromRecords([{ a: 2 }]), path, { mode: 'append' });
    expect(readFileSync(path, 'utf8')).toBe(`${list}- a: 2\n`);
    const { rows } = await read(`${list}---\na: 3\nlist:\n${'- 1\n'.repeat(20_000)}`);
    expect([rows.length, new Set(rows.slice(1, -1).map(String)), rows[6001][0]]).toEqual([
      6002,
      new Set(['1,- x\n\n,']),
      3,
    ]);
    await expect(read(`${list}- {a: 1, a: 2}`)).rejects.toThrow(/line 24003.*twice/);
  });

  const laughs = Array.from({ length: 12 }, (_, n) => `- &a${n + 1} [${Array(9).fill(`*a${n}`)}]`).join('\n');
  test.each([
    ['a repeated key', '- a: 1\n  a: 2', /line 2.*twice/],
    ['bad syntax', '- a: 1\n- b: "x', /line 2/],
    ['a tab for indentation', '- a: 1\n\tb: 2', /line 2.*"\\tb: 2"/],
    ['an unknown tag', '- a: !Ref x', /!Ref/],
    ['a circular alias', '- &a {b: *a}', /inside its own/],
    ['runaway aliases', `- &a0 x\n${laughs}`, /Aliases expand/],
    ['keys inside keys', `- ${'{'.repeat(40)}a: 1${'}: 1'.repeat(39)}}`, /key.*longer/],
    ['plain text', 'just words', /one value/],
    ['too many bytes', `#${' '.repeat(17 << 20)}`, /16 MiB/],
    ['too many levels', '['.repeat(5000), /200 levels/],
  ])('refuses %s', async (_, text, message) => {
    await expect(read(text)).rejects.toThrow(message);
  });

  test('writes what both versions of YAML read alike', async () => {
    const record = {
      no: 'no',
      time: '12:30',
      code: '0420',
      '<<': 'x',
      lines: 'a\n b\n',
      odd: '\u0085\u2028\x7f',
      small: 1e-7,
    };
    const path = scratch()('a.yml');
    await copy(fromRecords([record]), path);
    const text = readFileSync(path, 'utf8');
    expect(text).toMatch(/^[ -~\n]*$/);
    expect(text).toContain('1.0e-7');
    expect([parse(text), parse(text, { version: '1.1' })]).toEqual([[record], [record]]);
    expect((await readAll(path)).rows).toEqual([Object.values(record)]);
  });

  test('appends below comments, and refuses any other layout', async () => {
    const at = scratch({ 'a.yml': '# People\n- id: 1 # first', 'b.yml': 'items:\n- id: 1\n', 'c.yml': '[{id: 1}]' });
    const append = (name: string) => copy(fromRecords([{ id: 2 }]), at(name), { mode: 'append' });
    await append('a.yml');
    expect(readFileSync(at('a.yml'), 'utf8')).toBe('# People\n- id: 1 # first\n- id: 2\n');
    for (const name of ['b.yml', 'c.yml']) await expect(append(name)).rejects.toThrow(/not one list/);
  });
});

describe('a folder of records', () => {
  const format = 'yaml-dir';
  const records = Array.from({ length: 11 }, (_, id) => ({ id, tags: ['a'] }));
  const idsIn = async (folder: string) => (await readAll(folder, { format })).rows.map(([id]) => id);

  test('is created, extended and replaced, and keeps other files', async () => {
    const at = scratch();
    const folder = at('people');
    await copy(fromRecords(records), folder, { to: format });
    expect(readFileSync(`${folder}/record_0.yml`, 'utf8')).toBe('id: 0\ntags:\n  - a\n');
    writeFileSync(`${folder}/README`, 'Ours');
    await expect(copy(fromRecords(records), folder, { to: format })).rejects.toMatchObject({ code: 'ALREADY_EXISTS' });
    await copy(fromRecords([{ id: 11 }]), folder, { to: format, mode: 'append' });
    expect(await idsIn(folder)).toEqual([...records.map(({ id }) => id), 11]);
    await copy(fromRecords([{ id: 5 }]), folder, { to: format, mode: 'replace' });
    expect([readdirSync(at()), readdirSync(folder)]).toEqual([['people'], ['README', 'record_0.yml']]);
  });

  test('names files by the key, safely, and refuses a key twice', async () => {
    const at = scratch();
    const write = (ids: string[], name: string) =>
      copy(fromRecords(ids.map((id) => ({ id }))), at(name), { to: format, key: ['id'] });
    await write(['../up', 'ann'], 'good');
    await expect(write(['ann', 'ann'], 'bad')).rejects.toMatchObject({ code: 'CONSTRAINT_VIOLATED' });
    expect([readdirSync(at()), readdirSync(at('good'))]).toEqual([['good'], ['%2e.%2fup.yml', 'ann.yml']]);
  });

  test('shows nothing before the commit, and survives a kill between the two renames', async () => {
    const at = scratch();
    await copy(fromRecords([{ id: 1 }]), at('t'), { to: format });
    const output = target(at('t'), { format, mode: 'replace' });
    await output.append({ id: 2 });
    await output.prepare();
    expect(await idsIn(at('t'))).toEqual([1]);
    await output.abort();
    renameSync(at('t'), at('.decant-old-t'));
    expect(await idsIn(at('t'))).toEqual([1]);
    expect(readdirSync(at())).toEqual(['t']);
  });

  test('names a file that is no record, and refuses to write around other folders', async () => {
    const at = scratch({ 'a.yml': 'id: 1', 'b.yaml': '- 1' });
    await expect(idsIn(at())).rejects.toThrow(/b\.yaml.*not one mapping/);
    mkdirSync(at('sub'));
    await expect(copy(fromRecords(records), at(), { to: format, mode: 'replace' })).rejects.toThrow(/"sub"/);
  });
});
