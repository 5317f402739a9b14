// Reads, with csv-parse, the dialects that the scanner doesn't: escape characters, comments and long delimiters.
import { pipeline, Readable } from 'node:stream';
import { DataError, type Dialect, type Grid, LIMITS, packText, rowTooLong } from '@decant/core';
import type { TextSource } from '@decant/io';
import { UNCLOSED_HINT } from './splitter.ts';

const GRID_BYTES = 256 * 1024;
const LINE_END = /\r\n|\r|\n/;
/** Stands in for an escape character that escapes nothing, which csv-parse would drop. It is a noncharacter. */
const SHIELD = '\ufdd0';

interface ParsedRow {
  readonly record: (string | null)[];
  readonly raw: string;
}

/** Keeps the backslash of `C:\temp` in a file that writes its quotes as `\"`. */
async function* shielded(chunks: AsyncIterable<Buffer>, { escape: mark, quote }: Dialect): AsyncGenerator<string> {
  const escapes = new RegExp(`\\u{${mark.codePointAt(0)?.toString(16)}}(.|$)`, 'gsu');
  let held = '';
  for await (const chunk of chunks) {
    const text = held + chunk.toString();
    held = '';
    yield text.replace(escapes, (pair, next: string) => {
      if (next === '') held = mark;
      return next === '' ? '' : [mark, quote, "'"].includes(next) ? pair : SHIELD + next;
    });
  }
  yield held;
}

function gridOfRows(rows: readonly ParsedRow[], lines: readonly number[]): Grid {
  const rowStarts = new Int32Array(rows.length + 1);
  for (const [index, { record }] of rows.entries()) rowStarts[index + 1] = rowStarts[index] + record.length;
  return {
    cells: packText(
      rows.flatMap(({ record }) => record),
      'untyped',
    ),
    rowStarts,
    positions: Float64Array.from(lines),
    badRows: [],
    contentAt: (line) => rows[lines.indexOf(line)].raw,
  };
}

export async function* parsedGrids(
  text: TextSource,
  dialect: Dialect,
  start: number,
  firstLine: number,
): AsyncGenerator<Grid> {
  const { parse, CsvError } = await import('csv-parse');
  const { delimiter, quote, escape: mark, comment, skipInitialSpace } = dialect;
  const shields = mark !== quote && mark !== '';
  const unshield = (cell: string): string => (shields ? cell.replaceAll(SHIELD, mark) : cell);
  let line = firstLine;
  let [rows, lines, bytes]: [ParsedRow[], number[], number] = [[], [], 0];

  /** Counts lines as the parser goes, because it drops the rows that it has buffered when it meets an error. */
  const locate = ({ record, raw }: ParsedRow): ParsedRow & { line: number } => {
    const own = unshield(raw).replace(/\r?\n?$/, '');
    const rawLines = own.split(LINE_END);
    const comments =
      comment === undefined
        ? 0
        : Math.max(
            0,
            rawLines.findIndex((each) => !each.startsWith(comment)),
          );
    line += rawLines.length;
    return {
      record,
      raw: comments > 0 ? rawLines.slice(comments).join('\n') : own,
      line: line - rawLines.length + comments,
    };
  };

  const parser = parse({
    delimiter: delimiter || '\n',
    record_delimiter: ['\r\n', '\n', '\r'],
    quote: quote || false,
    escape: mark || null,
    comment,
    comment_no_infix: true,
    ltrim: skipInitialSpace,
    relax_quotes: true,
    relax_column_count: true,
    max_record_size: LIMITS.rowBytes,
    raw: true,
    cast: (cell, { quoting }) => (cell === '' && !quoting ? null : unshield(cell)),
    on_record: (row) => locate(row as unknown as ParsedRow) as unknown as string[],
  });
  const input = Readable.from(shields ? shielded(text.chunks(start), dialect) : text.chunks(start), {
    objectMode: false,
  });
  try {
    for await (const row of pipeline(input, parser, () => {})) {
      rows.push(row);
      lines.push(row.line);
      bytes += row.raw.length + 1;
      if (bytes < GRID_BYTES) continue;
      yield gridOfRows(rows, lines);
      [rows, lines, bytes] = [[], [], 0];
    }
  } catch (cause) {
    if (!(cause instanceof CsvError)) throw cause;
    if (cause.code === 'CSV_MAX_RECORD_SIZE') throw rowTooLong({ line }, UNCLOSED_HINT);
    const reason =
      cause.code === 'CSV_QUOTE_NOT_CLOSED' ? 'A quote opens a cell and is not closed.' : `${cause.message}.`;
    throw new DataError('BAD_SYNTAX', reason, { line, cause });
  }
  if (rows.length > 0) yield gridOfRows(rows, lines);
}
