// The scanner against csv-parse; then sniffing and table discovery, on tidy tables and on damaged, untidy ones.
import assert from 'node:assert/strict';
import type { Dialect, Grid } from '@decant/core';
import { openText } from '@decant/io';
import { parse } from 'csv-parse/sync';
import fc from 'fast-check';
import { scannedGrids } from '../../adapters/csv/src/scanned-grids.ts';
import { DecantError, type ReadOptions } from '../../src/index.ts';
import { anyOf } from '../any-of.ts';
import { chunkSizes, inChunks, readBothWays } from '../chunks.ts';
import { mutate, mutations } from '../mutations.ts';
import { fuzzTarget, outcomeOf } from '../target.ts';

const MARKS = [...',;\t|"\' \n\r\\#', '""', '\r\n', '\n\n', '\\"'];
const delimiters = fc.constantFrom(',', ';', '\t', '|');
const lineEnds = fc.constantFrom('\n', '\r\n', '\r');
const texts = fc.string({ unit: fc.constantFrom(...MARKS, ...'abcxyz7é日😀\x01'), maxLength: 20 });

function lineOf(cells: readonly (string | null)[], delimiter: string): string {
  const needsQuotes = (cell: string) => /^$|^ |["\r\n]/.test(cell) || cell.includes(delimiter);
  return cells
    .map((cell) => (cell !== null && needsQuotes(cell) ? `"${cell.replaceAll('"', '""')}"` : cell))
    .join(delimiter);
}

async function rowsOf(grids: AsyncIterable<Grid>) {
  const rows = [];
  const badRows = [];
  for await (const { cells, rowStarts, positions, contentAt, badRows: bad } of grids) {
    const values = cells.values();
    for (const [row, line] of Array.from(positions).entries())
      rows.push({ line, cells: values.slice(rowStarts[row], rowStarts[row + 1]), content: contentAt?.(line) });
    badRows.push(...bad);
  }
  return { rows, badRows };
}

function oracleRows(text: string, delimiter: string) {
  try {
    const cast = (cell: string, { quoting }: { quoting: boolean }) => (cell === '' && !quoting ? null : cell);
    return parse(text, { delimiter, record_delimiter: ['\r\n', '\n', '\r'], relax_column_count: true, cast });
  } catch {
    return undefined;
  }
}

const scanner = fuzzTarget(
  fc.record({
    rows: fc.array(fc.array(fc.option(texts), { minLength: 1, maxLength: 6 }), { maxLength: 8 }),
    delimiter: delimiters,
    lineEnd: lineEnds,
    edits: fc.option(mutations(MARKS), { freq: 3 }),
    sizes: chunkSizes,
  }),
  async ({ rows, delimiter, lineEnd, edits, sizes }) => {
    const text = `name${lineEnd}${mutate(rows.map((row) => lineOf(row, delimiter)).join(lineEnd), edits ?? [])}`;
    const dialect = { delimiter, quote: '"', escape: '"', skipInitialSpace: false } as Dialect;
    const scan = async (some?: number[]) =>
      rowsOf(scannedGrids(await openText(inChunks(text, some)), dialect, { start: 0, line: 1 }));
    const whole = await scan();
    assert.deepEqual(await scan(sizes), whole);
    for (const { content } of [...whole.rows, ...whole.badRows]) assert.ok(text.includes(content ?? '\0'), content);
    // csv-parse lets a NUL follow a closing quote.
    const expected = text.includes('"\0') ? undefined : oracleRows(text, delimiter);
    if (!expected) return 'not RFC 4180';
    assert.deepEqual([whole.rows.map(({ cells }) => cells), whole.badRows], [expected, []]);
    return 'agrees';
  },
);

const tidy = fuzzTarget(
  fc.record({
    notes: fc.array(fc.option(texts), { minLength: 1, maxLength: 12 }),
    delimiter: delimiters,
    lineEnd: lineEnds,
    sizes: chunkSizes,
  }),
  async ({ notes, delimiter, lineEnd, sizes }) => {
    const rows = notes.map((note, index) => [index + 1, `item ${index}`, note && `n${note}`]);
    const lines = [['id', 'name', 'note'], ...rows].map((row) =>
      lineOf(
        row.map((cell) => (cell === null ? null : String(cell))),
        delimiter,
      ),
    );
    const table = await readBothWays('data.csv', lines.join(lineEnd) + lineEnd, sizes);
    if (table instanceof DecantError) throw table;
    // A column of nothing but "" has no type to keep it.
    const same = (all: unknown[][]) => all.map(([id, name, note]) => [id, name, note || null]);
    assert.deepEqual(same(table.rows), same(rows));
    return undefined;
  },
);

const CELLS = [
  '',
  'name',
  'amount',
  'Total',
  'kg',
  '1',
  '2',
  '3',
  '2.5',
  '1,5',
  '2024',
  '2024-03-25',
  'N/A',
  'a b',
  '(m)',
];
const EXTRAS = ['', ',,', 'Sales report', 'Source: survey', '# note', 'sep=;', 'Total,3,3', 'name,amount,kg', '"open'];
const options = fc.record<ReadOptions>(
  {
    header: fc.constantFrom(false as const, 1, 3, [1, 2] as const),
    range: fc.constantFrom('2:', '2:4', 'B2:C5', 'A1:Z99'),
    delimiter: fc.constantFrom('none', '::', 'space', '§'),
    escape: fc.constantFrom('\\', 'none'),
    comment: fc.constant('#'),
    keepBlankRows: fc.boolean(),
    padShortRows: fc.boolean(),
  },
  { requiredKeys: [] },
);
const rowsAndExtras = (width: number) =>
  fc.array(
    fc.oneof(
      { weight: 5, arbitrary: fc.array(fc.constantFrom(...CELLS), { minLength: width, maxLength: width }) },
      { weight: 1, arbitrary: fc.constantFrom(...EXTRAS).map((line) => line.split(',')) },
    ),
    { maxLength: 30, size: 'max' },
  );

const untidy = fuzzTarget(
  fc.record({
    rows: fc.integer({ min: 1, max: 5 }).chain(rowsAndExtras),
    delimiter: delimiters,
    lineEnd: lineEnds,
    edits: fc.option(mutations(MARKS), { freq: 2 }),
    sizes: chunkSizes,
    options: fc.oneof(fc.constant({}), fc.constant({}), options),
  }),
  async ({ rows, delimiter, lineEnd, edits, sizes, options: given }) => {
    const text = mutate(rows.map((row) => row.join(delimiter)).join(lineEnd), edits ?? []).toString();
    return outcomeOf(await readBothWays('data.csv', text, sizes, given));
  },
);

export default anyOf({ scanner, tidy, untidy });
