// Tells a header from a first row of data, and finds where a header on several rows ends.
import { blockFrom, type CellKind, columnKinds, isTyped, type RowSketch } from './sketch.ts';

const MOST_HEADER_ROWS = 5;
const UNIT =
  /^(?:[([].*[)\]]|#[a-z][\w+ ]*|%|°[CF]?|\p{Sc}|[kcmµ]?(?:m|g|s|l|W|V|A|Hz|Pa|Wh)(?:[/²³23].{0,4})?|EUR|USD|GBP|deg(?:rees?)? ?[CFK]?|(?:sec(?:ond)?|min(?:ute)?|hour|hr|day|week|month|year|ton(?:ne)?|mile|lb|unit)s?|percent|ft|mph|kph|kts?|hPa|mbar|pp[mb]|dB|rpm|psi|MWh?)$/u;
const COMMON_NAME =
  /^(id|name|e-?mail|address|title|description|date|year|month|country|region|state|city|category|item|product|code|label|type)$/i;

export function isCommonName(text: string): boolean {
  return COMMON_NAME.test(text);
}

function isYear(text: string): boolean {
  return /^(1[89]|2[01])\d\d$/.test(text);
}

/** Numbers that label columns: years in order, or a count from 0 or 1. */
function areLabels(row: RowSketch, columns: readonly number[], below: readonly RowSketch[]): boolean {
  const texts = columns.map((column) => row.texts[column]);
  const numbers = texts.map(Number);
  const hasWords = columns.length < row.filled.length;
  if (texts.every(isYear)) {
    const holdsYears = (column: number): boolean =>
      below.filter((other) => isYear(other.texts[column] ?? '')).length * 2 > below.length;
    if (below.length > 0 && columns.every(holdsYears)) return false;
    if (columns.length === 1) return below.length > 0 && (COMMON_NAME.test(row.lead) || !row.texts[0]);
    const steps = numbers.slice(1).map((year, index) => year - numbers[index]);
    return steps.every((step) => Math.abs(step) <= 10) || new Set(numbers).size < numbers.length;
  }
  const counts = texts.every((text, index) => text === String(numbers[0] + index));
  const isFramed = (hasWords && COMMON_NAME.test(row.lead)) || !row.texts[0];
  const overFractions = numbers[0] === 0 && below.some((other) => other.texts.some((text) => /\d\.\d/.test(text)));
  return (
    counts &&
    below.length > 0 &&
    (numbers[0] === 0 || numbers[0] === 1) &&
    (isFramed || overFractions) &&
    columns.length >= 2
  );
}

/** The row's cells that are of the same kind as the column below them, as data would be. */
function conformingColumns(row: RowSketch, kinds: readonly CellKind[]): number[] {
  return row.filled.filter(
    (column) =>
      isTyped(row.kindAt(column)) &&
      (kinds[column] ?? 'blank') !== 'text' &&
      (kinds[column] === row.kindAt(column) || !isTyped(kinds[column])),
  );
}

/** The row's cells that stand over a typed column and are not of its kind. */
function contrastingColumns(row: RowSketch, kinds: readonly CellKind[]): number[] {
  return row.filled.filter(
    (column) => isTyped(kinds[column]) && row.kindAt(column) !== kinds[column] && row.kindAt(column) !== 'marker',
  );
}

function shapeOf(text: string): string {
  return text
    .replace(/\p{Lu}/gu, 'A')
    .replace(/\p{Ll}/gu, 'a')
    .replace(/\d/g, '9');
}

/** In a table of text alone: whether a row's cells are so like those below that it can't be their header. */
export function resemblesRowsBelow(row: RowSketch, below: readonly RowSketch[]): boolean {
  const others = below.filter((other) => String(other.texts) !== String(row.texts));
  return row.filled.some((column) => {
    const text = row.texts[column];
    const share = (test: (other: string) => boolean): number =>
      others.filter((other) => test(other.texts[column] ?? '')).length / others.length;
    const isAddress = (other: string): boolean => /^(https?:\/\/|[^\s@]+@[^\s@]+\.)\S+$/.test(other);
    if (isAddress(text)) return share(isAddress) > 0.5;
    if (others.length < 3) return false;
    if (text.length >= 5 && /\d.*\d/.test(text) && share((other) => shapeOf(other) === shapeOf(text)) > 0.8)
      return true;
    return !COMMON_NAME.test(text) && others.length >= 6 && share((other) => other === text) > 0.3;
  });
}

/** `evident`: it contrasts with the columns below. `assumed`: nothing speaks against it. `data`: it is a row of data. */
export type HeaderLikeness = 'evident' | 'assumed' | 'data';

export function headerLikeness(rows: readonly RowSketch[], index: number): HeaderLikeness {
  const row = rows[index];
  const below = blockFrom(rows, index + 1);
  const kinds = columnKinds(rows, index + 1);
  const conforming = conformingColumns(row, kinds);
  const contrasting = contrastingColumns(row, kinds);
  if (conforming.length > 0 && areLabels(row, conforming, below)) return 'evident';
  if (contrasting.length > 0 && (contrasting.length >= conforming.length || COMMON_NAME.test(row.lead)))
    return 'evident';
  if (conforming.length > 0) return 'data';
  const hasOnlyMarkers = row.filled.some((column) => isTyped(kinds[column]));
  return hasOnlyMarkers || resemblesRowsBelow(row, below) ? 'data' : 'assumed';
}

/** A name with nothing beside it, or the same name again, is how a merged cell is saved. */
function spansColumns(upper: RowSketch, columns: readonly number[]): boolean {
  const isSpanned = (column: number): boolean =>
    !upper.texts[column] || upper.texts[column] === upper.texts[column - 1];
  return columns.some((column) => column > upper.filled[0] && column < upper.texts.length && isSpanned(column));
}

/** Words over numbers are not enough: a first row of data may well say "unknown". */
function continuesHeader(rows: readonly RowSketch[], index: number): boolean {
  const [upper, row] = [rows[index - 1], rows[index]];
  if (!row || row.afterGap) return false;
  if (upper.texts.length > 1 && String(row.texts) === String(upper.texts)) return true;
  if (headerLikeness(rows, index) !== 'evident') return false;
  const kinds = columnKinds(rows, index + 1);
  const typed = row.filled.filter((column) => isTyped(kinds[column]));
  const isUnits =
    row.isWords &&
    row.filled.every(
      (column) =>
        UNIT.test(row.texts[column]) ||
        row.kindAt(column) === 'marker' ||
        (!typed.includes(column) && /^(units?|date|text|[dmy/.-]{6,})$/i.test(row.texts[column])),
    );
  return isUnits || (spansColumns(upper, typed) && (row.isWords || typed.every((column) => isYear(row.texts[column]))));
}

/** The rows of the header that starts at `start`; none if that row is data. */
export function headerRowsAt(rows: readonly RowSketch[], start: number): RowSketch[] {
  if (start >= rows.length) return [];
  let end = start + 1;
  while (end - start < MOST_HEADER_ROWS && rows[start].isWords && continuesHeader(rows, end)) end++;
  return end === start + 1 && headerLikeness(rows, start) === 'data' ? [] : rows.slice(start, end);
}

/** One name per column. A name in an upper row also covers the columns to its right that have none of their own. */
export function namesFrom(header: readonly RowSketch[], width: number): string[] {
  const parts = Array.from({ length: width }, (): string[] => []);
  header.forEach((row, level) => {
    let spanning = '';
    for (let column = 0; column < width; column++) {
      if (header.slice(0, level).some((upper) => upper.texts[column])) spanning = '';
      spanning = row.texts[column] || spanning;
      const isNamedBelow = header.slice(level + 1).some((lower) => lower.texts[column]);
      const part = row.texts[column] || (isNamedBelow ? spanning : '');
      const isNoUnit = level > 0 && /^[-–—]+$/.test(part);
      if (part && !isNoUnit && !parts[column].includes(part)) parts[column].push(part);
    }
  });
  return parts.map((part) => part.join(' '));
}
