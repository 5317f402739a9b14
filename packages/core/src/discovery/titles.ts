// Finds where the table starts, below any titles, comments and lists of properties.
import { headerLikeness, isCommonName, resemblesRowsBelow } from './header.ts';
import { blockFrom, columnKinds, commonest, isTyped, type RowSketch, wordCount } from './sketch.ts';

const MOST_PROPERTY_ROWS = 60;

/** What the rows of the table are mostly like. */
export interface Body {
  /** Cells in a row. */
  readonly width: number;
  /** Cells that hold something. */
  readonly fill: number;
}

export function isComment(text: string): boolean {
  return /^(#|\/\/(\s|$))/.test(text);
}

export function bodyOf(rows: readonly RowSketch[]): Body {
  const uncommented = rows.filter((row) => !/^#+(\s|$)/.test(row.texts[0]));
  const all = uncommented.length > 1 ? uncommented : rows;
  const first = all.findIndex((row) => row.texts.length > 1);
  const wide = all.filter((row) => row.texts.length > 1);
  const isTable = first === 0 || all[first]?.afterGap || (wide.length > 1 && wide.length * 2 >= all.length - first);
  if (!isTable) return { width: 1, fill: 1 };
  const full = wide.some((row) => row.filled.length > 1) ? wide.filter((row) => row.filled.length > 1) : wide;
  // The later rows decide a tie, for the earlier may be titles.
  const width = commonest(full.map((row) => row.texts.length).reverse());
  const fills = full.filter((row) => row.texts.length === width).map((row) => row.filled.length);
  return { width, fill: fills.sort((a, b) => a - b)[fills.length >> 1] };
}

function isProperty(row: RowSketch): boolean {
  return /[:=]$/.test(row.lead) || /^[^:=]{1,40}[:=] /.test(row.lead);
}

/** A small table in its own right, whose rows must not be dropped for the sake of a larger one below. */
function isTable(block: readonly RowSketch[], header: RowSketch): boolean {
  const rows = block.filter((row) => row.filled.length > 1 && !isProperty(row) && !isComment(row.lead));
  const alike = rows.filter((row) => row.texts.length === rows[0].texts.length);
  if (alike.length < 2)
    return rows.some((row) => !row.isWords && row.filled.length >= Math.max(3, header.filled.length));
  if (alike.filter((row) => row.filled.length >= Math.min(3, header.filled.length)).length >= 2) return true;
  return (
    alike.length > 2 && alike[0].filled.some((column) => alike.slice(1).every((row) => isTyped(row.kindAt(column))))
  );
}

/** Names of groups of columns, directly above the names of the columns. */
function isUpperHeader(row: RowSketch, lower: RowSketch): boolean {
  if (row.texts.length !== lower.texts.length || isProperty(row) || isComment(row.lead)) return false;
  // A name that is merged over both rows comes once or twice, depending on the source.
  const isMerged = (column: number): boolean => !lower.texts[column] || lower.texts[column] === row.texts[column];
  return row.filled.some((column, index) => column !== index || isMerged(column));
}

/** The index of the header that a run of narrower rows from `start` leads up to, if there is one. */
function headerAfterProperties(rows: readonly RowSketch[], start: number, body: Body): number | undefined {
  const end = Math.min(rows.length - 1, start + MOST_PROPERTY_ROWS);
  for (let index = start + 1; index < end; index++) {
    const row = rows[index];
    if (row.texts.length < body.width || row.filled.length < 2 || row.filled.length * 2 <= body.fill) continue;
    const block = rows.slice(start, index);
    const standsOut = (other: RowSketch): boolean =>
      other.filled.length < row.filled.length ||
      other.texts.length !== row.texts.length ||
      (isProperty(other) && !isProperty(row));
    if (!block.every(standsOut) || row.texts.length > body.width + 1) continue;
    const likeness = headerLikeness(rows, index);
    const isSetOff = row.afterGap || block.every((other) => other.filled.length === 1 || isProperty(other));
    if (likeness === 'data' || (likeness === 'assumed' && !isSetOff)) continue;
    if (likeness === 'assumed' && !row.afterGap && isCommonName(block[0].lead)) return undefined;
    const isBelowHeader = block[0].filled.filter((column) => isCommonName(block[0].texts[column])).length > 1;
    if (!isSetOff && (isBelowHeader || resemblesRowsBelow(row, blockFrom(rows, index + 1)))) return undefined;
    if (!row.afterGap && block[block.length - 1].filled.length > 1 && isUpperHeader(block[block.length - 1], row)) {
      return index - 1 > start ? index - 1 : undefined;
    }
    return isTable(block, row) ? undefined : index;
  }
  return undefined;
}

function isCommentLine(rows: readonly RowSketch[], index: number, body: Body): boolean {
  const [row, next] = [rows[index], rows[index + 1]];
  if (!isComment(row.texts[0]) || !next) return false;
  // A header may be commented out, or start with a column called #, and a row of data may start with one too.
  if (row.texts.length < Math.min(body.width, body.fill)) return true;
  return (
    /^#+ /.test(row.texts[0]) &&
    (/^#+(\s|$)/.test(next.texts[0]) || next.afterGap || headerLikeness(rows, index + 1) === 'evident')
  );
}

function isLoneTitle(rows: readonly RowSketch[], index: number, body: Body): boolean {
  const row = rows[index];
  const nextIndex = rows.findIndex((other, at) => at > index && other.filled.length > 1);
  if (row.filled.length > 1 || nextIndex < 0) return false;
  const likeness = headerLikeness(rows, nextIndex);
  const isWords = row.isWords || wordCount(row.lead) > 0;
  if (row.texts.length === 1) return likeness !== 'data' || isWords;
  if (likeness === 'evident') return true;
  const hasGap = rows.slice(index + 1, nextIndex + 1).some((other) => other.afterGap);
  if (likeness === 'assumed') {
    // One word over rows of text may as well be the only name in the header.
    const isPhrase = wordCount(row.lead) > 1;
    if (body.fill > 2 && !isCommonName(row.lead) && rows[nextIndex].texts.some(isCommonName)) return true;
    return hasGap || (isPhrase && (body.fill > 2 || row.filled[0] === 0));
  }
  const isOverTyped = isTyped(columnKinds(rows, nextIndex)[row.filled[0]]);
  return isWords && wordCount(row.lead) > 1 && row.filled[0] === 0 && body.width > 2 && (hasGap || isOverTyped);
}

/** A sentence that its commas cut into more cells than the table has, above a header that fits the table. */
function isSplitTitle(rows: readonly RowSketch[], index: number, body: Body): boolean {
  const [row, next] = [rows[index], rows[index + 1]];
  if (row.filled.length <= body.width || next?.texts.length !== body.width || !next.isWords) return false;
  return row.texts.some((text) => wordCount(text) > 2) && headerLikeness(rows, index + 1) === 'evident';
}

/** In a single column, any line could be a value, so only a comment, or a phrase that stands apart, is a title. */
function isTitleOfOneColumn(rows: readonly RowSketch[], index: number): boolean {
  const [row, next] = [rows[index], rows[index + 1]];
  if (!next || index + 2 >= rows.length) return false;
  if (/^#+ /.test(row.lead) && !/^# of /i.test(row.lead)) return true;
  return (
    wordCount(row.summary) >= 2 &&
    next.isWords &&
    (next.afterGap || wordCount(row.summary) > 2) &&
    (headerLikeness(rows, index + 1) === 'evident' || (next.afterGap && isCommonName(next.lead)))
  );
}

/** How many of the first rows are not part of the table. */
export function countTitles(rows: readonly RowSketch[], body: Body): number {
  let start = 0;
  while (start < rows.length) {
    if (body.width === 1) {
      if (start > 0 && rows[start].afterGap && !isComment(rows[start].lead)) break;
      if (!isTitleOfOneColumn(rows, start)) break;
      start++;
    } else if (isCommentLine(rows, start, body) || isLoneTitle(rows, start, body) || isSplitTitle(rows, start, body))
      start++;
    else return headerAfterProperties(rows, start, body) ?? start;
  }
  return start;
}
