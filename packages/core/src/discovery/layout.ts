import { type BadRow, badRowError } from '../batch/bad-row.ts';
import type { ReadRequest } from '../contracts/table.ts';
import { RunError } from '../errors.ts';
import { LIMITS, tooManyFields } from '../limits.ts';
import { distinctNames } from '../names.ts';
import type { Notice } from '../notice.ts';
import { counted, quote } from '../wording.ts';
import { type Grid, isBlankFrom } from './grid.ts';
import { headerLikeness, headerRowsAt, namesFrom } from './header.ts';
import { blockFrom, type CellKind, columnKinds, RowSketch } from './sketch.ts';
import { bodyOf, countTitles, isComment } from './titles.ts';

/** How the top of a grid is laid out. */
export interface Layout {
  readonly unit: 'line' | 'row';
  readonly names: readonly string[];
  /** Names made up for the blank columns on either side of the header. Those with no values are only margins. */
  readonly unnamed: readonly string[];
  readonly header: readonly RowSketch[];
  /** The position at which the rows of data may start. */
  readonly start: number;
  /** A row with fewer cells than this lacks one that has a name. */
  readonly leastCells: number;
  /** The first rows of data, and what their columns hold. */
  readonly sample: readonly RowSketch[];
  readonly kinds: readonly CellKind[];
  readonly hasComments: boolean;
  /** A blank row follows nearly every row, and so means nothing. */
  readonly isDoubleSpaced: boolean;
}

const ENOUGH_WIDE_ROWS = 100;
const MOST_ROWS = 2000;
const MOST_CELLS = 200_000;

/** The first rows that are not blank: enough to see past a long preamble. */
async function sketchTop(
  grids: AsyncIterable<Grid>,
  unit: Layout['unit'],
  pastPosition: number,
): Promise<{ rows: RowSketch[]; firstBad?: BadRow }> {
  const rows: RowSketch[] = [];
  let firstBad: BadRow | undefined;
  let [wideRows, cells, afterGap] = [0, 0, false];
  for await (const grid of grids) {
    firstBad ??= grid.badRows.find(({ position }) => position >= pastPosition);
    for (let row = 0; row < grid.positions.length; row++) {
      const isBlank = isBlankFrom(grid, row);
      if (!isBlank && grid.positions[row] >= pastPosition) {
        if (grid.rowStarts[row + 1] - grid.rowStarts[row] > LIMITS.fields && rows.length === 0) {
          throw tooManyFields({ [unit]: grid.positions[row] });
        }
        const sketch = new RowSketch(grid, row, afterGap && rows.length > 0);
        rows.push(sketch);
        cells += sketch.texts.length;
        if (sketch.filled.length > 1 && !isComment(sketch.lead)) wideRows++;
        if (wideRows >= ENOUGH_WIDE_ROWS || rows.length >= MOST_ROWS || (cells >= MOST_CELLS && rows.length > 5))
          return { rows, firstBad };
      }
      afterGap = isBlank;
    }
  }
  return { rows, firstBad };
}

function givenHeaderLines({ header }: ReadRequest): readonly [number, number] | undefined {
  if (header === undefined || header === false) return undefined;
  const [first, last] = typeof header === 'number' ? [header, header] : header;
  if (Number.isInteger(first) && Number.isInteger(last) && first >= 1 && last >= first) return [first, last];
  throw new RunError('INVALID_OPTION', `${quote(String(header))} is not a header.`, {
    hint: 'Give a line (3), a first and a last line (3-4), or none.',
  });
}

function widthWithoutHeader(rows: readonly RowSketch[]): number {
  if (rows.length === 0) return 0;
  const { width } = bodyOf(rows);
  const longer = rows.map((row) => row.texts.length).filter((count) => count > width);
  return longer.length > 1 && longer.length * 10 >= rows.length ? Math.max(...longer) : width;
}

function noticesFor(
  titles: readonly RowSketch[],
  layout: Layout,
  wanted: readonly string[],
  isGuess: boolean,
): Notice[] {
  const { header, names, unit } = layout;
  const positionsOf = (rows: readonly RowSketch[]): number[] => rows.map(({ position }) => position);
  const notices: Notice[] = [];
  if (titles.length > 0) {
    const message = `Left out ${counted(titles.length, unit)} above the table, from ${unit} ${titles[0].position}: ${quote(titles[0].summary)}. To read them, use --header.`;
    notices.push({ code: 'TITLE_SKIPPED', message, lines: positionsOf(titles) });
  }
  if (isGuess && header.length === 0 && names.length > 0) {
    const message = `The first row looks like data, so the fields are named field_1 and so on. If it is a header, use --header ${layout.start}.`;
    notices.push({ code: 'NO_HEADER', message, lines: [layout.start] });
  }
  if (isGuess && header.length > 1) {
    const message = `The header is on ${unit}s ${positionsOf(header).join(', ')}. If only the first is, use --header ${header[0].position}.`;
    notices.push({ code: 'HEADER_JOINED', message, lines: positionsOf(header) });
  }
  const renamed = names.filter((name, column) => wanted[column] && wanted[column] !== name);
  if (renamed.length > 0) {
    const message = `Repeated names got a number: ${renamed.slice(0, 5).map(quote).join(', ')}${renamed.length > 5 ? ' and more' : ''}.`;
    notices.push({ code: 'NAME_REPEATED', message, lines: positionsOf(header) });
  }
  return notices;
}

/** Finds the titles and the header. A source that `isTidy`, such as JSON, has no titles, and one row of header at most. */
export async function findLayout(
  grids: AsyncIterable<Grid>,
  unit: Layout['unit'],
  request: ReadRequest,
  isTidy: boolean,
): Promise<Layout> {
  const lines = givenHeaderLines(request);
  const { rows, firstBad } = await sketchTop(grids, unit, lines?.[0] ?? 0);
  const isGuess = request.header === undefined;
  // With --header none, a first row that would pass for a title is data, but comments are still comments.
  const commentCount = Math.max(
    0,
    rows.findIndex((row) => !/^#+(\s|$)/.test(row.texts[0])),
  );
  const titleCount = lines || isTidy || request.range ? 0 : isGuess ? countTitles(rows, bodyOf(rows)) : commentCount;
  let header: RowSketch[] = [];
  if (lines) header = rows.filter(({ position }) => position <= lines[1]);
  else if (isGuess && isTidy) header = rows.length > 0 && headerLikeness(rows, 0) !== 'data' ? [rows[0]] : [];
  else if (isGuess) header = headerRowsAt(rows, titleCount);
  if (lines && header.length === 0)
    throw new RunError('INVALID_OPTION', 'There is no header there.', { [unit]: lines[0] });

  const body = rows.slice(titleCount + header.length);
  const width = header.length > 0 ? Math.max(...header.map((row) => row.texts.length)) : widthWithoutHeader(body);
  if (width > LIMITS.fields) throw tooManyFields({ [unit]: rows[titleCount].position });
  const wanted = header.length > 0 ? namesFrom(header, width) : namesInSchema(request, width);
  const names = distinctNames(wanted);
  const titles = rows.slice(0, titleCount);
  const [firstNamed, lastNamed] = [wanted.findIndex(Boolean), wanted.findLastIndex(Boolean)];
  const layout: Layout = {
    unit,
    names,
    unnamed: header.length > 0 ? names.filter((_, column) => column < firstNamed || column > lastNamed) : [],
    header,
    start: header.length > 0 ? header[header.length - 1].position + 1 : (body[0]?.position ?? 1),
    leastCells: header.length > 0 ? lastNamed + 1 : width,
    sample: blockFrom(body, 0),
    kinds: columnKinds(body, 0),
    hasComments: titles.some((row) => isComment(row.texts[0])),
    isDoubleSpaced: body.length > 1 && body.filter((row) => row.afterGap).length > body.length * 0.8,
  };
  // It may be the header, and no reading of the table's rows would come upon it.
  if (firstBad && (firstBad.position < layout.start || rows.length === 0)) throw badRowError({ unit }, firstBad, false);
  for (const notice of noticesFor(titles, layout, wanted, isGuess)) request.notify(notice);
  return layout;
}

/** A table with no header takes its names from a schema, in order. */
function namesInSchema({ schema }: ReadRequest, width: number): string[] {
  const fields = schema?.length === width ? schema : [];
  return Array.from({ length: width }, (_, column) => fields[column]?.name ?? '');
}
