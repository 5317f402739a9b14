import { execFileSync } from 'node:child_process';
import { audit } from 'decant';
import { describe, expect, test } from 'vitest';
import { writeTable } from '../../../bench/tables.ts';
import { findProgram } from '../../../scripts/programs.js';
import { scratch } from '../../../test/helpers.ts';
import { lacks } from '../../../test/servers/server.ts';

const SQL_TYPES = {
  integer: 'BIGINT',
  decimal: 'DECIMAL(38, 18)',
  float: 'DOUBLE',
  boolean: 'BOOLEAN',
  date: 'DATE',
  datetime: 'TIMESTAMP',
  timestamp: 'TIMESTAMP',
  string: 'VARCHAR',
};

/** One query for each field, which gives its exact figures and the ranks of the quantiles that Decant found. */
function queryFor({ name, type, quantiles, mean }) {
  const figures = ['count(*) - count(v) AS nulls', 'count(DISTINCT v) AS different'];
  const text =
    type === 'datetime'
      ? "strftime(#, '%Y-%m-%dT%H:%M:%S')"
      : type === 'timestamp'
        ? "strftime(#, '%Y-%m-%dT%H:%M:%SZ')"
        : '#::VARCHAR';
  figures.push(`${text.replace('#', 'min(v)')} AS min`, `${text.replace('#', 'max(v)')} AS max`);
  if (mean !== null) {
    figures.push(
      'sum(v)::VARCHAR AS sum',
      'avg(v::DOUBLE) AS mean',
      'stddev_samp(v::DOUBLE) AS deviation',
      'median(v::DOUBLE) AS median',
    );
    for (const [key, value] of Object.entries(quantiles))
      figures.push(`[avg((v < ${value})::INT), avg((v <= ${value})::INT)] AS ${key}`);
  }
  return `SELECT ${figures} FROM (SELECT "${name}"::${SQL_TYPES[type]} AS v FROM t)`;
}

async function expectAgreement(path: string) {
  const { fields } = await audit(path);
  const sql = `CREATE TABLE t AS FROM read_csv('${path}', all_varchar = true); ${fields.map(queryFor).join('; ')}`;
  const output = execFileSync(findProgram('duckdb'), ['-jsonlines', '-c', sql], { encoding: 'utf8' });
  const answers = output
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
  expect(answers).toHaveLength(fields.length);
  for (const [index, field] of fields.entries()) {
    const exact = answers[index];
    const read = field.mean === null ? String : Number;
    expect([field.name, field.nullCount, read(field.min), read(field.max)]).toEqual([
      field.name,
      exact.nulls,
      read(exact.min),
      read(exact.max),
    ]);
    expect(Math.abs(field.distinctCount / exact.different - 1)).toBeLessThanOrEqual(field.distinctExact ? 0 : 0.01);
    if (field.mean === null) continue;
    expect(String(field.sum)).toBe(exact.sum.replace(/\.0+$|(?<=\.\d*[1-9])0+$/, ''));
    const pairs = [
      [field.mean, exact.mean],
      [field.deviation, exact.deviation],
      ...(field.quantilesExact ? [[field.quantiles.p50, exact.median]] : []),
    ];
    for (const [own, theirs] of pairs)
      expect(Math.abs(own - theirs)).toBeLessThanOrEqual((Math.abs(theirs) + exact.deviation) * 1e-10);
    for (const key of Object.keys(field.quantiles)) {
      const [below, upTo] = exact[key];
      expect(Math.max(below - key.slice(1) / 100, key.slice(1) / 100 - upTo)).toBeLessThan(0.01);
    }
  }
  return fields;
}

describe.skipIf(lacks('duckdb'))("exact figures equal DuckDB's, and estimates are within 1%", () => {
  test.each(['airports', 'zipcodes', 'birdstrikes', 'seattle-weather'])('on %s from vega-datasets', async (name) => {
    await expectAgreement(`node_modules/vega-datasets/data/${name}.csv`);
  });

  test.each([
    ['orders', 200_000],
    ['sensors', 140_000],
    ['reviews', 140_000],
  ])('on the benchmark table %s', async (shape, rowCount) => {
    const path = scratch()('a.csv');
    writeTable(path, shape, rowCount);
    expect(await expectAgreement(path)).toContainEqual(
      expect.objectContaining({ distinctExact: false, quantilesExact: false }),
    );
  });
});
