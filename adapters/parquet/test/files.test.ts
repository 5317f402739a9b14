import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { copy, Decimal, type Field, fromRecords, source } from 'decant';
import fc from 'fast-check';
import { parquetWriteBuffer } from 'hyparquet-writer';
import { describe, expect, test } from 'vitest';
import { findProgram } from '../../../scripts/programs.js';
import { collect, readAll, readText, scratch } from '../../../test/helpers.ts';
import { lacks } from '../../../test/servers/server.ts';
import { leafOf } from '../src/read/leaves.ts';

async function written(type: Field['type'], values: readonly unknown[]) {
  const path = scratch()('t.parquet');
  const { notices } = await copy(
    fromRecords(
      values.map((v) => ({ v })),
      { fields: [{ name: 'v', type }] },
    ),
    path,
  );
  return { path, codes: notices.map(({ code }) => code) };
}

test.each([
  ['integer', [1, 10n ** 40n]],
  ['decimal', [1e30, 1e-30, Number.NaN]],
  ['datetime', ['2024-01-01T00:00:00.123456789012']],
  ['datetime', ['0001-01-01T00:00:00', '2024-01-01T00:00:00.123456789']],
  ['timestamp', ['2024-01-01T00:00:00Z', '9999-12-31T23:00:00-05:00']],
] as const)('writes a %s column that no Parquet type holds as text, and reads it back', async (type, values) => {
  const { path, codes } = await written(type, values);
  expect(codes).toEqual(['STORED_AS_TEXT']);
  expect(await readAll(path)).toMatchObject({ types: [type], rows: values.map((value) => [value]) });
});

test.each([
  ['float', [...Array(50).fill(0), -0, Number.NaN, ...Array(50).fill(-0)]],
  ['binary', [new Uint8Array(), null, Uint8Array.of(0)]],
  ['string', ['\ufeffmark', '', null]],
  ['decimal', [null, null]],
] as const)('keeps the %s values that encoders confuse', async (type, values) => {
  expect((await readAll((await written(type, values)).path)).rows.flat()).toEqual(values);
});

test('splits into row groups, which are its partitions', async () => {
  const input = source(
    (
      await written(
        'integer',
        Array.from({ length: 140_000 }, (_, index) => index),
      )
    ).path,
  );
  const partitions = await input.partitions();
  expect(partitions).toHaveLength(2);
  const last = (await collect(input.batches({ partition: partitions[1] }))).at(-1);
  expect([last?.rows().at(-1), last?.positions[last.length - 1]]).toEqual([[139_999], 140_000]);
});

test('is recognised by content, and says when it is cut short or encrypted', async () => {
  const bytes = readFileSync((await written('integer', [7])).path);
  expect((await readText(bytes)).rows).toEqual([[7]]);
  await expect(readText(bytes.subarray(0, -9))).rejects.toThrow(/cut short/);
  await expect(
    readText(Buffer.concat([bytes.subarray(0, -1), Buffer.from('E')]), { name: 'a.parquet' }),
  ).rejects.toThrow(/encrypted/);
});

test.each([
  ['integer', 7, 2n ** 64n],
  ['decimal', -1.5, 0.125],
  ['decimal', 1.5, Number.POSITIVE_INFINITY],
  ['timestamp', '1969-12-31T23:59:59.5Z', '2024-01-01T00:00:00.123456789Z'],
] as const)('widens earlier row groups of %s when the last value needs it', async (type, usual, last) => {
  const values = [...Array(135_000).fill(usual), null, last];
  const read = (await readAll((await written(type, values)).path)).rows.flat();
  expect([read.length, new Set(read.slice(0, -2)), read.slice(-2)]).toEqual([135_002, new Set([usual]), [null, last]]);
});

test.each([
  ['DELTA_BYTE_ARRAY', 'STRING', ['apple', 'apply', null, '', 'é', 'è']],
  ['DELTA_LENGTH_BYTE_ARRAY', 'STRING', ['apple', null, '', 'é']],
  ['DELTA_BINARY_PACKED', 'INT32', [5, null, -(2 ** 31), 2 ** 31 - 1]],
  ['BYTE_STREAM_SPLIT', 'DOUBLE', [0.1, null, -0]],
  ['RLE', 'BOOLEAN', [true, null, false]],
] as const)('reads %s over several pages', async (encoding, type, some) => {
  const data = Array(900).fill(some).flat();
  const bytes = parquetWriteBuffer({ columnData: [{ name: 'v', type, data, encoding }], pageSize: 1000 });
  expect((await readText(new Uint8Array(bytes))).rows.flat()).toEqual(data);
});

test('keeps batches small when a dictionary repeats a long string', async () => {
  const { path } = await written('string', Array(100).fill('x'.repeat(200_000)));
  const lengths = (await collect(source(path).batches())).map(({ length }) => length);
  expect(Math.max(...lengths)).toBeLessThan(25);
});

test('notices a changed byte, and a string that is not UTF-8', async () => {
  const ours = readFileSync((await written('string', ['a value'])).path);
  ours[ours.indexOf('a value')]++;
  await expect(readText(ours)).rejects.toThrow(/field "v".*checksum/);
  const theirs = Buffer.from(parquetWriteBuffer({ columnData: [{ name: 'v', data: ['one', 'two'] }] }));
  // Only together would they be a character.
  theirs[theirs.indexOf('one') + 2] = 0xc3;
  theirs[theirs.indexOf('two')] = 0xa9;
  await expect(readText(theirs)).rejects.toThrow(/field "v".*not valid UTF-8/);
});

test('passes over a logical type that is damaged', () => {
  expect(leafOf({ name: 'v', type: 'INT32', logical_type: 28 as never }).field).toEqual({ type: 'integer' });
});

describe.skipIf(lacks('duckdb'))('DuckDB', () => {
  const duckdb = (sql: string) => execFileSync(findProgram('duckdb') ?? '', ['-json', '-c', sql], { encoding: 'utf8' });
  function fromDuckdb(query: string, options = '') {
    const path = scratch()('duck.parquet');
    duckdb(`COPY (${query}) TO '${path}' (FORMAT parquet${options})`);
    return path;
  }

  test('reads what we write', async () => {
    const columns: [Field['type'], unknown, string, string][] = [
      ['integer', -(2n ** 63n), 'BIGINT', '-9223372036854775808'],
      ['integer', 2n ** 64n, 'DECIMAL(38,0)', '18446744073709551616'],
      ['decimal', -19.99, 'DECIMAL(18,2)', '-19.99'],
      [
        'decimal',
        new Decimal('-12345678901234567890.123456789012345678'),
        'DECIMAL(38,18)',
        '-12345678901234567890.123456789012345678',
      ],
      ['float', 0.1 + 0.2, 'DOUBLE', '0.30000000000000004'],
      ['boolean', true, 'BOOLEAN', 'true'],
      ['string', 'Zoë 😀', 'VARCHAR', 'Zoë 😀'],
      ['date', '0001-01-01', 'DATE', '0001-01-01'],
      ['time', '23:59:59.999999', 'TIME', '23:59:59.999999'],
      ['datetime', '1969-12-31T23:59:59.000001', 'TIMESTAMP', '1969-12-31 23:59:59.000001'],
      ['datetime', '2024-01-01T00:00:00.123456789', 'TIMESTAMP_NS', '2024-01-01 00:00:00.123456789'],
      ['timestamp', '2024-06-01T12:00:00.123456+05:30', 'TIMESTAMP WITH TIME ZONE', '2024-06-01 06:30:00.123456+00'],
      ['json', { n: 12345678901234567890n }, 'JSON', '{"n":12345678901234567890}'],
      ['binary', Uint8Array.of(0, 255), 'BLOB', '\\x00\\xFF'],
    ];
    const path = scratch()('ours.parquet');
    const fields = columns.map(([type], index) => ({ name: `c${index}`, type }));
    await copy(
      fromRecords([Object.fromEntries(columns.map(([, value], index) => [`c${index}`, value])), {}], { fields }),
      path,
    );
    const select = (expression: string) =>
      JSON.parse(duckdb(`SET TimeZone = 'UTC'; SELECT ${expression} FROM '${path}'`)).map(Object.values);
    expect(select('typeof(COLUMNS(*))')[0]).toEqual(columns.map((column) => column[2]));
    expect(select('COLUMNS(*)::VARCHAR')).toEqual([columns.map((column) => column[3]), columns.map(() => null)]);
  });

  test('writes what we read', async () => {
    const columns: [string, Field['type'], unknown][] = [
      ['18446744073709551615::UBIGINT', 'integer', 2n ** 64n - 1n],
      ['4294967295::UINTEGER', 'integer', 2 ** 32 - 1],
      ['(-5)::TINYINT', 'integer', -5],
      ['(-0.05)::DECIMAL(4,2)', 'decimal', -0.05],
      ["'1234567890123456.78'::DECIMAL(18,2)", 'decimal', new Decimal('1234567890123456.78')],
      [
        "'-12345678901234567890.123456789012345678'::DECIMAL(38,18)",
        'decimal',
        new Decimal('-12345678901234567890.123456789012345678'),
      ],
      ['0.1::FLOAT', 'float', 0.1],
      ["'1582-10-10'::DATE", 'date', '1582-10-10'],
      ["'12:34:56.5'::TIME", 'time', '12:34:56.5'],
      ["'1969-12-31 23:59:59.999999'::TIMESTAMP", 'datetime', '1969-12-31T23:59:59.999999'],
      ["'2024-01-01 00:00:00.123'::TIMESTAMP_MS", 'datetime', '2024-01-01T00:00:00.123'],
      ["'2024-01-01 00:00:00.123456789'::TIMESTAMP_NS", 'datetime', '2024-01-01T00:00:00.123456789'],
      ["'2024-06-01 12:00:00+02'::TIMESTAMPTZ", 'timestamp', '2024-06-01T10:00:00Z'],
      ["'123e4567-e89b-12d3-a456-426614174000'::UUID", 'string', '123e4567-e89b-12d3-a456-426614174000'],
      ["INTERVAL '1 month 2 days 3.5 seconds'", 'string', 'P1M2DT3.5S'],
      ["'\\xFF'::BLOB", 'binary', Uint8Array.of(255)],
      ['[[1.25, NULL], []]', 'json', [[1.25, null], []]],
      ["{'on': DATE '2024-01-31', 'tags': ['a']}", 'json', { on: '2024-01-31', tags: ['a'] }],
      ["MAP {DATE '2024-01-31': 9007199254740993}", 'json', { '2024-01-31': 2n ** 53n + 1n }],
    ];
    const cells = columns.map(([sql], index) => `CASE WHEN range = 0 THEN ${sql} END AS c${index}`);
    const { types, rows } = await readAll(fromDuckdb(`SELECT ${cells} FROM range(2)`));
    expect(types).toEqual(columns.map((column) => column[1]));
    expect(rows).toEqual([columns.map((column) => column[2]), columns.map(() => null)]);
  });

  test.each(['snappy', 'zstd', 'gzip', 'brotli', 'lz4_raw', 'uncompressed, PARQUET_VERSION v2'])(
    'writes row groups in %s that we read',
    async (codec) => {
      const path = fromDuckdb(
        "SELECT range AS n, 'x' || range % 7 AS s, range / 4 AS f FROM range(9000)",
        `, ROW_GROUP_SIZE 4096, COMPRESSION ${codec}`,
      );
      expect((await readAll(path)).rows).toEqual(Array.from({ length: 9000 }, (_, n) => [n, `x${n % 7}`, n / 4]));
    },
  );

  test('agrees with us on random values, on their bounds, and after writing them again', async () => {
    const digits = (most: number) => fc.bigInt({ min: 1n - 10n ** BigInt(most), max: 10n ** BigInt(most) - 1n });
    const scaled = (most: number) =>
      digits(most).map((whole) =>
        `${whole < 0 ? '-' : ''}${String(whole < 0 ? -whole : whole).padStart(4, '0')}`.replace(/...$/, '.$&'),
      );
    const moment = (from: string, to: string) =>
      fc.date({ min: new Date(from), max: new Date(to), noInvalidDate: true }).map((date) => date.toISOString());
    const anyMoment = moment('0001-01-02', '9999-12-30');
    const columns: [Field['type'], string, fc.Arbitrary<unknown>][] = [
      ['integer', 'BIGINT', fc.oneof(digits(3), digits(16), digits(18))],
      ['decimal', 'DECIMAL(18,3)', fc.oneof(scaled(4), scaled(16), scaled(18))],
      ['decimal', 'DECIMAL(38,3)', fc.oneof(scaled(4), scaled(16), scaled(38))],
      ['float', 'DOUBLE', fc.double({ noNaN: true, noDefaultInfinity: true }).filter(Boolean)],
      ['boolean', 'BOOLEAN', fc.boolean()],
      ['string', 'VARCHAR', fc.string({ unit: fc.constantFrom(...'az é\ufb01😀'), minLength: 1, maxLength: 30 })],
      ['string', 'VARCHAR', fc.constantFrom('a', 'ab', 'abcde', 'abcdf')],
      ['date', 'DATE', anyMoment.map((iso) => iso.slice(0, 10))],
      ['time', 'TIME', anyMoment.map((iso) => `${iso.slice(11, -1)}001`)],
      ['timestamp', 'TIMESTAMPTZ', anyMoment.map((iso) => iso.replace('Z', '-03:30'))],
      ['datetime', 'TIMESTAMP_NS', moment('1678-01-01', '2262-01-01').map((iso) => iso.replace('Z', '000001'))],
    ];
    const rows = fc.sample(fc.tuple(...columns.map(([, , cells]) => fc.option(cells))), { seed: 1, numRuns: 1500 });
    const names = columns.map((_, index) => `c${index}`);
    const at = scratch({
      't.csv': [names, ...rows].map((row) => row.map((cell) => (cell === null ? '' : `"${cell}"`))).join('\n'),
    });
    await copy(at('t.csv'), at('ours.parquet'), {
      types: Object.fromEntries(columns.map(([type], index) => [names[index], type])),
    });
    const [csv, ours] = [
      `read_csv('${at('t.csv')}', types = [${columns.map(([, type]) => `'${type}'`)}])`,
      `'${at('ours.parquet')}'`,
    ];
    expect(duckdb(`FROM ${ours}`)).toBe(duckdb(`FROM ${csv}`));
    // A wrong bound would have DuckDB skip the row group.
    const extremes = (from: string) =>
      names.flatMap((name) =>
        ['min', 'max'].map(
          (end) =>
            `SET VARIABLE v = (SELECT ${end}(${name}) FROM ${csv}); SELECT count(*) FROM ${from} WHERE ${name} = getvariable('v');`,
        ),
      );
    expect(duckdb(extremes(ours).join(''))).toBe(duckdb(extremes(csv).join('')));
    await copy(fromDuckdb(`FROM ${csv}`), at('back.csv'));
    expect(duckdb(`FROM ${csv.replace('t.csv', 'back.csv')}`)).toBe(duckdb(`FROM ${csv}`));
  });

  test('writes lists that span batches, and members with awkward names', async () => {
    const path = fromDuckdb(
      `SELECT range(range % 7) AS l, {'a.b': 1, a: {b: 2}, __proto__: range} AS s FROM range(9000)`,
    );
    const list = (length: number) => Array.from({ length }, (_, index) => index);
    const expected = list(9000).map((n) => `[${JSON.stringify(list(n % 7))},{"a.b":1,"a":{"b":2},"__proto__":${n}}]`);
    expect((await readAll(path)).rows.map((row) => JSON.stringify(row))).toEqual(expected);
  });

  test('writes a long list beside a long string, and one past the limit for a row', async () => {
    const mixed = "SELECT list_transform(range(5000), n -> CASE n WHEN 0 THEN repeat('x', 50000) ELSE 'y' END) AS l";
    expect((await readAll(fromDuckdb(`${mixed} FROM range(2)`))).rows[1][0]).toHaveLength(5000);
    const huge = "SELECT list_transform(range(400), n -> repeat('x', 100000)) AS l";
    await expect(readAll(fromDuckdb(huge))).rejects.toThrow(/"l".*32 MiB/);
  });

  test('writes an infinite date inside a list, which stops the reading', async () => {
    await expect(readAll(fromDuckdb("SELECT ['infinity'::DATE] AS days"))).rejects.toThrow(/"days".*after the year/);
  });

  test('writes an infinite date, which is a bad row', async () => {
    const path = fromDuckdb("SELECT 1 AS id, 'infinity'::DATE AS day");
    await expect(readAll(path)).rejects.toThrow(/row 1, field "day".*after the year 9999/);
    expect((await readAll(path, { select: ['id'] })).rows).toEqual([[1]]);
  });

  test('writes a file that we refuse to append to', async () => {
    await expect(copy(fromRecords([{ id: 2 }]), fromDuckdb('SELECT 1 AS id'), { mode: 'append' })).rejects.toThrow(
      /another program/,
    );
  });
});
