import type { BadCell } from '../batch/bad-row.ts';
import { Batch } from '../batch/batch.ts';
import { type Column, nullColumn } from '../batch/column.ts';
import { packText } from '../batch/pack-text.ts';
import type { RawBatch } from '../batch/raw-batch.ts';
import { TextColumn } from '../batch/text-column.ts';
import { type ColumnFitter, converterFor, fitterFor } from '../conversion/fit-column.ts';
import { RunError } from '../errors.ts';
import { type Field, isNumeric } from '../field.ts';
import type { Notice } from '../notice.ts';
import { textOf } from '../values/text.ts';
import { quote } from '../wording.ts';
import type { Verdict } from './verdict.ts';

function typerFor({ field, isPlain, isDeclared, holdsJsonText }: Verdict): ColumnFitter {
  if (isDeclared) {
    const [convert, fit] = [converterFor(field), fitterFor(field)];
    // Nothing holds the text of a file to the limits that are declared beside it.
    return (column, badCells) =>
      (column instanceof TextColumn && column.type === 'untyped' ? fit : convert)(column, badCells);
  }
  // A column that was found to be numbers, though no value proves its decimal mark, was read with a point.
  const assumesPoint = field.inferred && isNumeric(field.type);
  const fit = fitterFor(assumesPoint ? { ...field, spelling: { decimalMark: '.', ...field.spelling } } : field);
  if (holdsJsonText) {
    const textsOf = (column: Column): (string | null)[] =>
      column.values().map((value) => (value === null ? null : textOf(value)));
    return (column, badCells) => fit(packText(textsOf(column), 'untyped'), badCells);
  }
  return (column, badCells) => fit(isPlain && column instanceof TextColumn ? column.as(field.type) : column, badCells);
}

/** A survey's outcome: the fields, and the way from a raw batch to a typed one. */
export class Typing {
  readonly fields: readonly Field[];
  /** Why each field has its type. */
  readonly reasons: ReadonlyMap<string, string>;
  readonly notices: readonly Notice[];
  /** The fields whose text needs no conversion. */
  readonly plainNames: readonly string[];
  /** Plain data, from which another process can make the same typing. */
  readonly grounds: ConstructorParameters<typeof Typing>;
  readonly #typers: readonly (ColumnFitter | undefined)[];
  readonly #surveyed: ReadonlySet<string>;

  /** Fields outside `select` are left null, so that nobody pays for them and their faults stop nothing. */
  constructor(
    verdicts: readonly Verdict[],
    surveyed: readonly string[],
    select: readonly string[] | undefined,
    notices: readonly Notice[],
  ) {
    this.grounds = [verdicts, surveyed, select, notices];
    this.fields = verdicts.map(({ field }) => field);
    this.reasons = new Map(verdicts.map(({ field, reason }) => [field.name, reason]));
    this.notices = [...notices, ...verdicts.flatMap((verdict) => verdict.notices)];
    this.#typers = verdicts.map((verdict) =>
      (select?.includes(verdict.field.name) ?? true) ? typerFor(verdict) : undefined,
    );
    this.plainNames = verdicts.flatMap(({ field, isPlain }) => (isPlain ? [field.name] : []));
    this.#surveyed = new Set(surveyed);
  }

  apply(raw: RawBatch): Batch {
    const unseen = raw.names.find((name) => !this.#surveyed.has(name));
    if (unseen !== undefined) {
      throw new RunError('CHANGED_MEANWHILE', `The field ${quote(unseen)} appeared after the fields were decided.`);
    }
    const byName = new Map(raw.names.map((name, index) => [name, raw.columns[index]]));
    const badCells: BadCell[] = [];
    let nulls: Column | undefined;
    const columns = this.fields.map(({ name }, index) => {
      const type = this.#typers[index];
      const column = type && byName.get(name);
      if (!column) nulls ??= nullColumn(raw.positions.length);
      const cells = (column ?? nulls) as Column;
      return type ? type(cells, badCells) : cells;
    });
    return new Batch(this.fields, { ...raw, columns }).reject(badCells, raw);
  }
}
