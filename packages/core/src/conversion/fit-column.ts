import type { BadCell } from '../batch/bad-row.ts';
import { type Column, ValueColumn } from '../batch/column.ts';
import { packText } from '../batch/pack-text.ts';
import { TextColumn } from '../batch/text-column.ts';
import { type Field, type FieldType, isNumeric } from '../field.ts';
import { isNumberCell, SheetText } from '../inference/sheet-text.ts';
import { looksLikeCode } from '../spelling/numbers.ts';
import { scanTimeText, TIME, TIME_TYPES } from '../spelling/plain.ts';
import { Decimal } from '../values/decimal.ts';
import { textOf } from '../values/text.ts';
import type { Value } from '../values/value.ts';
import { quote } from '../wording.ts';
import { StencilConverter } from './by-stencil.ts';
import { limitCheckFor } from './check-limits.ts';
import { areAllPlain, isPlainCell, readsPlainly } from './plain-cells.ts';
import { type Misfit, type TextReader, textReaderFor } from './read-text.ts';

/** Gives a column as a field's type. Cells that would lose something are added to `badCells`. */
export type ColumnFitter = (column: Column, badCells: BadCell[]) => Column;

/** Columns of values that have been checked, so that a target needn't repeat what the source did. */
const checked = new WeakMap<Column, FieldType>();

function isOfType(value: NonNullable<Value>, type: FieldType): boolean {
  switch (type) {
    case 'string':
    case 'boolean':
      return typeof value === type;
    case 'integer':
      return typeof value === 'bigint' ? !Number.isSafeInteger(Number(value)) : Number.isSafeInteger(value);
    case 'decimal':
      return typeof value === 'number' || value instanceof Decimal;
    case 'float':
      return typeof value === 'number';
    case 'binary':
      return value instanceof Uint8Array;
    case 'json':
      return true;
    default: {
      const shape = typeof value === 'string' ? scanTimeText(value) : -1;
      return shape >= 0 && !(shape & TIME.spaced) && TIME_TYPES[shape & TIME.kindMask] === type;
    }
  }
}

export function hasType(column: Column, type: FieldType): boolean {
  if (column instanceof TextColumn) return column.type === type;
  if (checked.get(column) === type) return true;
  const fits = column.values().every((value) => value === null || isOfType(value, type));
  if (fits) checked.set(column, type);
  return fits;
}

/** Spares the numbers that are already plain the cost of a full reading. */
function isPlainNumberAt(column: TextColumn, row: number, type: FieldType): boolean {
  const at = column.first + row * column.step;
  return isPlainCell(column.text, column.bounds[at], column.bounds[at + 1], type);
}

function cellTexts(column: Column): readonly Value[] {
  // Through its text, a number keeps its trailing zeros.
  return column instanceof TextColumn && isNumeric(column.type) ? column.as('string').values() : column.values();
}

function toStrings(column: Column, markers: ReadonlySet<string>): Column {
  const source = column.original instanceof TextColumn && column.original.holdsStrings ? column.original : column;
  if (source instanceof TextColumn && source.holdsStrings && markers.size === 0) return source.as('string');
  const isNumbers = source instanceof TextColumn && isNumeric(source.type);
  const strings = cellTexts(source).map((value) =>
    value === null || (isNumbers && value === '') ? null : textOf(value),
  );
  return new ValueColumn(strings.map((text) => (text !== null && markers.has(text) ? null : text)));
}

const LOSES_CODE: Misfit = {
  problem: 'looks like a code, which would lose its spelling as a number',
  hint: 'Use --evolve to make the column text, or --type to read it as a number.',
};

/** Makes the function that converts any column to a field's type. `keepsCodes` refuses text such as 00420. */
export function converterFor(field: Field, keepsCodes = false): ColumnFitter {
  const { name, type, spelling = {} } = field;
  const markers = new Set(field.missingValues);
  const readSpelt = textReaderFor(field, spelling);
  const readTyped = textReaderFor(field, { decimalMark: '.', utc: spelling.utc });
  const mayBePlain = !(keepsCodes && isNumeric(type)) && type !== 'json' && type !== 'binary' && readsPlainly(field);

  const byStencil = StencilConverter.for(field);

  /** A cell's plain text, which is empty for null; or nothing, if it is a bad cell. */
  const readCell = (column: Column, row: number, value: Value, badCells: BadCell[]): string | undefined => {
    if (value === null) return '';
    const text = typeof value === 'boolean' && isNumeric(type) ? String(Number(value)) : textOf(value).trim();
    if (text === '' || markers.has(text)) return '';
    const isText = column instanceof TextColumn;
    const takesShortCut =
      isText && isNumeric(type) && (isNumeric(column.type) || (spelling.decimalMark === '.' && !keepsCodes));
    if (takesShortCut && isPlainNumberAt(column, row, type) && text.length === textOf(value).length) return text;
    const read: TextReader =
      typeof value === 'string' && (!isText || column.holdsStrings) && !isNumberCell(column, row)
        ? readSpelt
        : readTyped;
    const result = keepsCodes && isNumeric(type) && looksLikeCode(text) ? LOSES_CODE : read(text);
    if (typeof result === 'string') return result;
    badCells.push(badCell(name, row, textOf(value), result));
    return undefined;
  };

  const convert: ColumnFitter = (column, badCells) => {
    // A sheet's cell is read by its tag as well as by its text.
    if (byStencil && column instanceof TextColumn && column.holdsStrings && !(column.text instanceof SheetText))
      return byStencil.convert(column, (row) => readCell(column, row, column.textAt(row), badCells));
    const plain = cellTexts(column).map((value, row) => readCell(column, row, value, badCells) || null);
    return packText(plain, type, column.original ?? column);
  };

  return (column, badCells) => {
    if (hasType(column, type) && (type !== 'string' || markers.size === 0)) return column;
    if (type === 'string') return toStrings(column, markers);
    const source = column.original ?? column;
    const isUntyped = source instanceof TextColumn && source.type === 'untyped';
    const wasText = isUntyped && column instanceof TextColumn && column.holdsStrings;
    if (type === 'json' && (!wasText || field.scalars)) return new ValueColumn(column.values(), column.original);
    if (type === 'decimal' && column instanceof TextColumn && isNumeric(column.type)) return column.as(type);
    if (mayBePlain && column instanceof TextColumn && column.holdsStrings && areAllPlain(column, type))
      return column.as(type);
    const converted = convert(column, badCells);
    if (type !== 'binary') return converted;
    // No bytes at all is a value, which a typed column of text can't tell from null.
    const cells = column.values();
    return new ValueColumn(
      converted.values().map((bytes, row) => (cells[row] === '' ? new Uint8Array() : bytes)),
      source,
    );
  };
}

function badCell(field: string, row: number, value: string, { problem, hint }: Misfit): BadCell {
  return { row, field, value, reason: `${quote(value)} ${problem}.`, hint };
}

/** Like `converterFor`, and also holds the values to the field's limits. `from` is the field that they come from. */
export function fitterFor(field: Field, from?: Field): ColumnFitter {
  // Nobody asked for this conversion: it is only what a store's column happens to be.
  const convert = converterFor(field, from?.type === 'string' && field.nativeType !== undefined);
  const checkText = limitCheckFor(field, from);
  // Values may have been computed by a step, which need not keep to the digits that its field had in the source.
  const checkValues =
    from === field ? checkText : limitCheckFor(field, from && { ...from, precision: undefined, scale: undefined });
  if (!checkText && !checkValues) return convert;
  return (column, badCells) => {
    const converted = convert(column, badCells);
    const exceeds = column instanceof TextColumn ? checkText : checkValues;
    if (!exceeds) return converted;
    converted.values().forEach((value, row) => {
      const misfit = exceeds(value);
      if (!misfit) return;
      if (value !== null) badCells.push(badCell(field.name, row, textOf(value), misfit));
      else badCells.push({ row, field: field.name, reason: misfit.problem });
    });
    return converted;
  };
}
