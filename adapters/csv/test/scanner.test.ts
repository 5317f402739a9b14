import { parse } from 'csv-parse/sync';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { collect } from '../../../test/helpers.ts';
import { parsedGrids } from '../src/parsed-grids.ts';
import { scannedGrids } from '../src/scanned-grids.ts';

const cell = fc.oneof(
  fc.constant(null),
  fc.string({
    unit: fc.constantFrom('a', '7', ' ', ',', ';', '\t', '"', '\n', '\r\n', '\r', 'é', '日', '😀', '\x01', '\\'),
    maxLength: 7,
  }),
);
const file = fc
  .record({
    rows: fc.array(fc.array(fc.tuple(cell, fc.boolean()), { minLength: 2, maxLength: 4 }), {
      minLength: 1,
      maxLength: 5,
    }),
    delimiter: fc.constantFrom(',', ';', '\t', '|'),
    lineEnd: fc.constantFrom('\n', '\r\n', '\r'),
    endsLastLine: fc.boolean(),
  })
  .map(({ rows, delimiter, lineEnd, endsLastLine }) => {
    const write = ([text, isQuoted]) => {
      if (text === null) return '';
      return isQuoted || text === '' || /["\r\n]/.test(text) || text.includes(delimiter)
        ? `"${text.replaceAll('"', '""')}"`
        : text;
    };
    const lines = rows.map((row) => row.map(write).join(delimiter));
    return { text: lines.join(lineEnd) + (endsLastLine ? lineEnd : ''), lines, delimiter, lineEnd };
  });

function inChunks(bytes, size) {
  return {
    async *chunks() {
      for (let at = 0; at < bytes.length; at += size) yield bytes.subarray(at, at + size);
    },
  };
}

async function rowsOf(grids) {
  return (await collect(grids)).flatMap(({ cells, rowStarts, positions, contentAt }) =>
    [...positions].map((line, row) => ({
      line,
      cells: cells.values().slice(rowStarts[row], rowStarts[row + 1]),
      content: contentAt(line),
    })),
  );
}

test('the scanner agrees with csv-parse at every chunk size', async () => {
  const property = fc.asyncProperty(file, async ({ text, lines, delimiter, lineEnd }) => {
    const bytes = Buffer.from(text);
    const dialect = { delimiter, quote: '"', escape: '"', skipInitialSpace: false };
    const cast = (value, { quoting }) => (value === '' && !quoting ? null : value);
    const cells = parse(bytes, { delimiter, record_delimiter: lineEnd, relax_column_count: true, cast });
    const parsed = await rowsOf(parsedGrids(inChunks(bytes, bytes.length), dialect, 0, 1));
    const expected = cells.map((row, index) => ({ line: parsed[index].line, cells: row, content: lines[index] }));
    expect(parsed.map((row) => row.cells)).toEqual(cells);
    for (let size = 1; size <= bytes.length; size++) {
      expect(await rowsOf(scannedGrids(inChunks(bytes, size), dialect, { start: 0, line: 1 }))).toEqual(expected);
    }
  });
  await fc.assert(property, { seed: 4180, numRuns: 300 });
});

test('on any bytes at all, the chunk size changes nothing', async () => {
  const text = fc.string({
    unit: fc.constantFrom('a', ',', '"', '"', '\n', '\r', ' ', '\\'),
    minLength: 1,
    maxLength: 24,
  });
  const dialect = { delimiter: ',', quote: '"', escape: '"', skipInitialSpace: false };
  const scan = async (bytes, size) => {
    const grids = await collect(scannedGrids(inChunks(bytes, size), dialect, { start: 0, line: 1 }));
    return {
      rows: await rowsOf(
        (async function* () {
          yield* grids;
        })(),
      ),
      bad: grids.flatMap(({ badRows }) => badRows),
    };
  };
  const property = fc.asyncProperty(text, async (content) => {
    const bytes = Buffer.from(content);
    const whole = await scan(bytes, bytes.length);
    for (let size = 1; size < bytes.length; size++) expect(await scan(bytes, size)).toEqual(whole);
  });
  await fc.assert(property, { seed: 7, numRuns: 1000 });
});
