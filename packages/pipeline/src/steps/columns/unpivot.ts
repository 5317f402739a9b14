import {
  type BadCell,
  Batch,
  type Column,
  checkFields,
  type Field,
  joinColumns,
  packed,
  quote,
  RunError,
  range,
  type Value,
  ValueColumn,
  withPrimaryKey,
} from '@decant/core';
import { blanksTypedLike } from '../../graph/blanks.ts';
import type { AnyRow, BuiltIn } from '../../graph/operator.ts';
import { evenPartsOf } from '../../graph/parts-of.ts';
import { commonField } from '../../graph/unite-fields.ts';
import { checkOptionNames } from '../check-options.ts';
import { type FieldPattern, matchingNames } from './field-patterns.ts';
import { type Retyping, retyping, withStepHint } from './retype.ts';

/** Fields to unpivot, with the keys that their rows get. */
export interface UnpivotGroup<Row = AnyRow> {
  readonly field: FieldPattern<Row>;
  /** What the key fields get. After a regular expression, `$1` and `$<name>` in text stand for its groups. */
  readonly keys: Readonly<Record<string, Value>>;
}

/** The options of `unpivot`. */
export interface UnpivotOptions {
  /** The fields that say where a value came from. By default those that the groups name, or else `key`. */
  readonly key?: string | Field | readonly (string | Field)[];
  /** The field for the values, `value` by default. Given only a name, it gets a type that holds them all. */
  readonly value?: string | Field;
  /** Makes no row for a null. */
  readonly dropNulls?: boolean;
}

type Item = string | RegExp | UnpivotGroup;

function isGroup(item: Item): item is UnpivotGroup {
  return typeof item === 'object' && !(item instanceof RegExp);
}

function keyFieldsOf(items: readonly Item[], key: UnpivotOptions['key']): Field[] {
  const named = [...new Set(items.filter(isGroup).flatMap(({ keys }) => Object.keys(keys ?? {})))];
  const fields = [key ?? (named.length > 0 ? named : 'key')]
    .flat()
    .map((field): Field => (typeof field === 'string' ? { name: field, type: 'string' } : field));
  const stray = named.find((name) => !fields.some((field) => field.name === name));
  if (stray === undefined) return fields;
  throw new RunError('INVALID_OPTION', `${quote(stray)} is given a value, but is not among the key fields.`);
}

/** Unlike `replace`, it leaves out the parts of the name around the match. */
function filledIn(template: string, name: string, pattern: RegExp): string {
  const once = new RegExp(pattern, pattern.flags.replace('g', ''));
  const { index, 0: match } = once.exec(name) as RegExpExecArray;
  const replaced = name.replace(once, template);
  return replaced.slice(index, replaced.length - (name.length - index - match.length));
}

function keysOf(item: Item, name: string, keyFields: readonly Field[]): Value[] {
  if (!isGroup(item)) return keyFields.map((_, index) => (index === 0 ? name : null));
  const keys = new Map(Object.entries(item.keys ?? {}));
  return keyFields.map((field) => {
    const key = keys.get(field.name) ?? null;
    return typeof key === 'string' && item.field instanceof RegExp ? filledIn(key, name, item.field) : key;
  });
}

/** A row for each field that is unpivoted. */
function keyTable(keyFields: readonly Field[], rows: readonly Value[][]): { field: Field; column: Column }[] {
  return keyFields.map((to, index) => {
    const { field, convert } = retyping({ name: to.name, type: 'string' }, to);
    const badCells: BadCell[] = [];
    const column = convert(new ValueColumn(rows.map((row) => row[index])), badCells);
    if (badCells.length > 0) throw new RunError('INVALID_OPTION', badCells[0].reason, { field: to.name });
    return { field, column: field.type === 'string' ? packed(column) : column };
  });
}

/** A fault is reported under the name that its field has in the row that came in. */
function valueRetyping(from: Field, to: Field): Retyping {
  // Among values of any type, a string is itself, and not JSON to be parsed.
  if (to.type === 'json') return { field: to, convert: (column) => new ValueColumn(column.values()) };
  const missingValues =
    to.missingValues ?? (to.type === 'string' && from.type !== 'string' ? from.missingValues : undefined);
  return retyping(from, { ...to, name: from.name, missingValues });
}

/** For each row that goes out, the row and the place among the columns that its value comes from. */
function cellsOf(
  columns: readonly Column[],
  badCells: readonly BadCell[],
  dropNulls: boolean,
): { rows: number[]; places: number[] } {
  const [{ length }] = columns;
  const badRows = new Set(badCells.map(({ row }) => row));
  const values = dropNulls ? columns.map((column) => column.values()) : undefined;
  const rows = new Array<number>(length * columns.length);
  const places = new Array<number>(rows.length);
  let count = 0;
  for (let row = 0; row < length; row++) {
    if (badRows.size > 0 && badRows.has(row)) continue;
    for (let place = 0; place < columns.length; place++) {
      if (values?.[place][row] === null) continue;
      rows[count] = row;
      places[count++] = place;
    }
  }
  [rows.length, places.length] = [count, count];
  return { rows, places };
}

/** Turns fields into rows: each row gives one for each of these fields, with the other fields repeated. */
export function unpivot<Row = AnyRow>(
  fields: FieldPattern<Row> | UnpivotGroup<Row> | readonly (FieldPattern<Row> | UnpivotGroup<Row>)[],
  options: UnpivotOptions = {},
): BuiltIn<Row> {
  checkOptionNames(options, ['key', 'value', 'dropNulls']);
  const { value = 'value', dropNulls = false } = options;
  const items = [fields].flat() as Item[];
  const keyFields = keyFieldsOf(items, options.key);
  const patterns = items.map((item) => (isGroup(item) ? item.field : item));
  return {
    name: 'unpivot',
    settings: { items, options },
    ifBlank(input) {
      const turned = new Set(typeof value === 'string' ? matchingNames(input, patterns) : []);
      return blanksTypedLike(input.filter(({ name }) => turned.has(name)));
    },
    start(input) {
      const matches = patterns.map((pattern) => new Set(matchingNames(input, [pattern])));
      const names = matchingNames(input, patterns);
      const itemOf = (name: string): Item => items[matches.findIndex((found) => found.has(name))];
      const keys = keyTable(
        keyFields,
        names.map((name) => keysOf(itemOf(name), name, keyFields)),
      );
      const indexOf = new Map(input.map(({ name }, index) => [name, index]));
      const turned = names.map((name) => indexOf.get(name) as number);
      const kept = range(0, input.length).filter((index) => !matches.some((found) => found.has(input[index].name)));
      const wanted =
        typeof value === 'string'
          ? commonField(
              value,
              turned.map((index) => input[index]),
            )
          : value;
      const conversions = turned.map((index) => valueRetyping(input[index], wanted));
      const valueField = { ...conversions[0].field, name: wanted.name };
      // The rows that come out repeat the key of the row that they came from.
      const repeated = withPrimaryKey(
        kept.map((index) => input[index]),
        [],
      );
      const output = checkFields([...repeated, ...keys.map(({ field }) => field), valueField]);
      return {
        fields: output,
        split: (batch) => evenPartsOf(batch, turned.length),
        process(batch) {
          const badCells: BadCell[] = [];
          const columns = turned.map((index, place) => conversions[place].convert(batch.columns[index], badCells));
          const { rows, places } = cellsOf(columns, badCells, dropNulls);
          return new Batch(output, {
            columns: [
              ...kept.map((index) => batch.columns[index].take(rows)),
              ...keys.map(({ column }) => column.take(places)),
              joinColumns(columns).take(rows.map((row, at) => places[at] * batch.length + row)),
            ],
            positions: rows.map((row) => batch.positions[row]),
            origin: batch.origin,
            badRows: batch.reject(badCells.map(withStepHint)).badRows,
          });
        },
      };
    },
  };
}
