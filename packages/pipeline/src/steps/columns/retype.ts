import {
  type BadCell,
  type Column,
  converterFor,
  type Field,
  fitterFor,
  given,
  isNumeric,
  isTemporal,
  packText,
  parsePin,
  TextColumn,
  type Value,
  ValueColumn,
} from '@decant/core';

/** `TYPE` or `TYPE:FORMAT`, as `--type` takes them, or a field without its name. */
export type FieldDefinition = string | Omit<Field, 'name'>;

/** The way from the columns of one field to those of another. */
export interface Retyping {
  readonly field: Field;
  convert(column: Column, badCells: BadCell[]): Column;
}

export function definedField(name: string, definition: FieldDefinition): Field {
  return typeof definition === 'string' ? parsePin(name, definition) : { ...given(definition), name };
}

/** Otherwise a target would write the cells as the source spelt them. */
export function withoutOriginal(column: Column): Column {
  if (!column.original) return column;
  return column instanceof TextColumn
    ? new TextColumn(column.text, column, column.type)
    : new ValueColumn(column.values());
}

/** A converter leaves the space before a clock where a whole batch is plain, so the text would differ between batches. */
function joinedByT(column: Column): Column {
  if (!(column instanceof TextColumn) || (column.type !== 'datetime' && column.type !== 'timestamp')) return column;
  return packText(column.values() as (string | null)[], column.type);
}

/** The cells as the text that a format or a list of missing values speaks of. */
function speltCells(from: Field, to: Field): (column: Column) => Column {
  if (from.type === 'string' && to.type === 'json') {
    return (column) => packText(column.values() as (string | null)[], 'untyped');
  }
  const isConverterEnough = from.type === 'string' || from.type === 'json' || !(to.spelling ?? to.missingValues);
  if (isConverterEnough) return (column) => column;
  const toText = converterFor({ name: from.name, type: 'string' });
  // A store's own numbers and times have no spelling, so that a format can't make other values of them.
  const isSameKind = (isNumeric(from.type) && isNumeric(to.type)) || (isTemporal(from.type) && isTemporal(to.type));
  const hasFormat = Boolean(to.spelling?.decimalMark ?? to.spelling?.order ?? to.spelling?.pattern);
  const markers = new Set<Value>(to.missingValues);
  return (column) => {
    const wasText = column.original instanceof TextColumn && column.original.type === 'untyped';
    const text = toText(column, []);
    const [values, texts] = [column.values(), text.values()];
    const rows = values.map((value, row) => (value === null || markers.has(texts[row]) ? -1 : row));
    return withoutOriginal((!isSameKind || (wasText && hasFormat) ? text : column).take(rows));
  };
}

/** Converts without loss, and holds the values to the limits of `to`. */
export function retyping(from: Field, to: Field): Retyping {
  const spelt = speltCells(from, to);
  const fit = fitterFor(to);
  // The values that come out are plain, whatever those that came in were.
  const { spelling: _, missingValues: __, ...field } = to;
  return { field, convert: (column, badCells) => joinedByT(withoutOriginal(fit(spelt(column), badCells))) };
}

/** `to` in the place of `from`, with all that is said of `from` which doesn't depend on its type. */
export function redefined({ nullable, primaryKey, label, description, unit }: Field, to: Field): Field {
  const field = { ...given({ nullable, primaryKey, label, description, unit }), ...to };
  return field.primaryKey ? { ...field, nullable: false } : field;
}

/** The converters' hints name options of the command line. */
export function withStepHint(cell: BadCell): BadCell {
  const hint = cell.hint?.includes('--evolve') ? undefined : cell.hint?.replace(`--type ${cell.field}=`, 'the type ');
  return { ...cell, hint };
}
