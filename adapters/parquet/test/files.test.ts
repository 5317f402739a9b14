import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { copy, Decimal, type Field, fromRecords, source } from 'decant';
import { describe, expect, test } from 'vitest';
import { findProgram } from '../../../scripts/programs.js';
import { collect, readAll, readText, scratch } from '../../../test/helpers.ts';
import { lacks } from '../../../test/servers/server.ts';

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
] as const)('writes a %s column that no Parquet type holds as text, and reads it back', async (type, values) => {
  const { path, codes } = await written(type, values);
  expect(codes).toEqual(['WRITTEN_AS_TEXT']);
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
        Array.from({ length: 420_000 }, (_, index) => index),
      )
    ).path,
  );
  const partitions = await input.partitions();
  expect(partitions).toHaveLength(2);
  const last = (await collect(input.batches({ partition: partitions[1] }))).at(-1);
  expect([last?.rows().at(-1), last?.positions[last.length - 1]]).toEqual([[419_999], 420_000]);
});

test('is recognised by content, and says when it is cut short or encrypted', async () => {
  const bytes = readFileSync((await written('integer', [7])).path);
  expect((await readText(bytes)).rows).toEqual([[7]]);
  await expect(readText(bytes.subarray(0, -9))).rejects.toThrow(/cut short/);
  await expect(
    readText(Buffer.concat([bytes.subarray(0, -1), Buffer.from('E')]), { name: 'a.parquet' }),
  ).rejects.toThrow(/encrypted/);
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
