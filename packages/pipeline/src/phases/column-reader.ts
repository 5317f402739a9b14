import {
  acceptValue,
  type BadCell,
  Batch,
  type Column,
  converterFor,
  type Field,
  given,
  messageOf,
  nullColumn,
  quote,
  RunError,
  textOf,
  type Value,
  ValueColumn,
} from '@decant/core';
import { type Check, type Rule, rulesOfField } from '@decant/quality';
import { openField } from '../graph/open-field.ts';
import { retyping, withoutOriginal } from '../steps/columns/retype.ts';
import type { ColumnDeclaration } from './column.ts';

export interface ReadColumn {
  readonly field: Field;
  readonly column: Column;
  /** Cells that could not be cast or fixed. They are null in the column. */
  readonly misfits: readonly BadCell[];
  /** Cells that break a constraint. */
  readonly breaches: readonly BadCell[];
}

function checkOf({ options }: ColumnDeclaration): Check {
  const bound = (value: unknown): number | string | undefined =>
    value === undefined || typeof value === 'number' ? value : textOf(acceptValue(value) ?? '');
  return given({
    required: options.null === false || undefined,
    enum: options.allowed?.map(acceptValue) as Check['enum'],
    minimum: bound(options.min),
    maximum: bound(options.max),
    pattern: options.pattern,
  });
}

/** The converters' hints name options of the command line. */
function withColumnHint(cell: BadCell): BadCell {
  if (cell.reason.includes('has a time zone')) return { ...cell, hint: 'Declare it with column.timestamp.' };
  const hint = cell.hint
    ?.replace(`--type ${cell.field}=`, 'the format ')
    .replace(/(the format )\w+:/, '$1')
    .replace(' or :', ' or ');
  return { ...cell, hint };
}

/** Takes one declared column through its cast, its default, its fixes and its constraints, in that order. */
export class ColumnReader {
  readonly field: Field;
  readonly #declaration: ColumnDeclaration;
  readonly #cast: (column: Column, badCells: BadCell[]) => Column;
  readonly #present: (value: Value) => unknown;
  readonly #default: Value;
  readonly #rules: readonly Rule[];

  /** `to` says how the source spells the values, and is undefined if they have the declared type already. */
  constructor(from: Field, to: Field | undefined, declaration: ColumnDeclaration, present?: (value: Value) => unknown) {
    const { type, fixes, options } = declaration;
    const retyped = to && retyping(from, to);
    const cast = retyped?.field ?? from;
    const isEdited = fixes.length > 0 || options.default !== undefined;
    const { name, label, description, unit, primaryKey } = cast;
    const edited = type && isEdited ? given({ name, type, label, description, unit, primaryKey }) : cast;
    this.field = type ? edited : openField(name);
    this.#declaration = declaration;
    this.#cast = retyped?.convert ?? ((column) => column);
    this.#present = present ?? ((value) => value);
    this.#default = this.#readDefault(to?.spelling);
    this.#rules = rulesOfField(this.field, checkOf(declaration));
  }

  async read(source: Column | undefined, batch: Batch): Promise<ReadColumn> {
    const misfits: BadCell[] = [];
    const cast = source ? this.#cast(source, misfits) : nullColumn(batch.length);
    const column = this.#edited(cast, misfits);
    const failed = new Set(misfits.map(({ row }) => row));
    const breaches: BadCell[] = [];
    for (const rule of this.#rules) {
      const judged = rule.rule === 'required' && this.field.type === 'string' ? trimmed(column) : column;
      await rule.test?.(new Batch([this.field], { ...batch, columns: [judged] }), (row, value, reason) => {
        if (!failed.has(row))
          breaches.push({ row, field: this.field.name, value: value === null ? undefined : textOf(value), reason });
      });
    }
    return { field: this.field, column, misfits: misfits.map(withColumnHint), breaches };
  }

  #readDefault(spelling: Field['spelling']): Value {
    const { type, options } = this.#declaration;
    const column = new ValueColumn([acceptValue(options.default)]);
    const misfits: BadCell[] = [];
    const { name } = this.field;
    const value = (type ? converterFor({ name, type, spelling: { utc: spelling?.utc } })(column, misfits) : column).get(
      0,
    );
    if (misfits.length > 0) throw new RunError('INVALID_OPTION', `Its default ${misfits[0].reason}`, { field: name });
    return value;
  }

  #edited(column: Column, misfits: BadCell[]): Column {
    const { type, cast, fixes } = this.#declaration;
    if (!cast && fixes.length === 0 && this.#default === null) return column;
    const values = column.values().map((given, row) => {
      try {
        // A copy, since a function may edit an object that another branch holds.
        const own = given !== null && cast ? acceptValue(cast(acceptValue(given) ?? given)) : given;
        let value = this.#present(acceptValue(own ?? this.#default));
        for (const fix of fixes) if (value !== null) value = checkedFix(fix(value as never));
        return acceptValue(value);
      } catch (error) {
        if (error instanceof RunError || error instanceof ReferenceError) throw error;
        const value = textOf(given ?? '');
        misfits.push({ row, field: this.field.name, value, reason: `${quote(value)}: ${messageOf(error)}` });
        return null;
      }
    });
    return type ? withoutOriginal(converterFor(this.field)(new ValueColumn(values), misfits)) : new ValueColumn(values);
  }
}

function checkedFix(value: unknown): unknown {
  if (value === undefined) throw new RunError('INVALID_STATE', 'A fix gave nothing in place of a value.');
  return value;
}

function trimmed(column: Column): Column {
  return new ValueColumn(column.values().map((value) => (typeof value === 'string' ? value.trim() : value)));
}
