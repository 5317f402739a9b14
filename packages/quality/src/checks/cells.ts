import {
  type BadCell,
  type Batch,
  type Column,
  converterFor,
  FIELD_TYPES,
  type Field,
  type FieldType,
  fromTableSchema,
  isNumeric,
  isTemporal,
  looseName,
  TextColumn,
  toTableSchema,
  type Value,
} from '@decant/core';
import type { Check } from './check.ts';

/** A column as some type. Cells that are not of it are null among the values, and listed as misfits. */
export interface Cells {
  /** Made only when a rule asks for them. */
  readonly values: readonly Value[];
  /** False if it is plain, without making the values, that none is null. */
  readonly mayHaveNulls: boolean;
  readonly misfits: readonly BadCell[];
}

/** Reads one field of each batch as the checks declare it, converting once however many rules ask. */
export class CellReader {
  readonly name: string;
  readonly field: Field;
  readonly #index: number;
  readonly #source: Field;
  readonly #convert: ReturnType<typeof converterFor>;
  readonly #missing: ReadonlySet<Value>;
  #last: [Column, Cells] | undefined;

  constructor(source: Field, index: number, wanted: Field) {
    this.name = source.name;
    this.field = wanted;
    this.#index = index;
    this.#source = source;
    // In Table Schema, the empty string is a missing value unless the schema lists others.
    this.#missing = new Set(wanted.missingValues ?? ['']);
    const markers = wanted.type === 'string' ? undefined : (wanted.missingValues ?? source.missingValues);
    this.#convert = converterFor({ ...wanted, missingValues: markers });
  }

  /** The same field as another type. */
  as(type: FieldType): CellReader {
    if (type === this.field.type) return this;
    const { name, missingValues } = this.field;
    return new CellReader(this.#source, this.#index, {
      name,
      type,
      missingValues,
      spelling: { utc: type === 'timestamp' },
    });
  }

  read({ columns }: Batch): Cells {
    const column = columns[this.#index];
    if (this.#last?.[0] !== column) this.#last = [column, this.#cellsOf(column)];
    return this.#last[1];
  }

  #cellsOf(column: Column): Cells {
    const { original } = column;
    const { type, spelling } = this.field;
    // A declared format is about the text, whatever the source took it for.
    const hasFormat = Boolean(spelling?.pattern ?? spelling?.trueValues) && spelling !== this.#source.spelling;
    const isRespelt = hasFormat && original instanceof TextColumn && original.holdsStrings;
    const misfits: BadCell[] = [];
    const converted = this.#convert(isRespelt ? original : column, misfits);
    const make = (): readonly Value[] => this.#withoutMissing(converted.values(), column);
    const hasMarkers =
      this.#mayBeMissing &&
      (type === 'json' || this.#source.missingValues?.length || [...this.#missing].some((marker) => marker !== ''));
    let values: readonly Value[] | undefined;
    return {
      misfits,
      get values() {
        values ??= make();
        return values;
      },
      get mayHaveNulls() {
        return Boolean(hasMarkers) || !(converted instanceof TextColumn) || hasEmptyCell(converted);
      },
    };
  }

  get #mayBeMissing(): boolean {
    return this.field.type === 'string' || this.field.type === 'json';
  }

  #withoutMissing(converted: readonly Value[], column: Column): readonly Value[] {
    if (!this.#mayBeMissing) return converted;
    // As text, a marker that the source read as null would come back.
    const own = this.field.type === 'string' && this.#source.missingValues?.length ? column.values() : converted;
    return converted.map((value, row) => (own[row] === null || this.#missing.has(value) ? null : value));
  }
}

function hasEmptyCell({ bounds, first, step, length }: TextColumn): boolean {
  for (let row = 0, at = first; row < length; row++, at += step) if (bounds[at] === bounds[at + 1]) return true;
  return false;
}

function declaredField(source: Field, { type, ...check }: Check): Field {
  const { name } = source;
  const isOwnName = FIELD_TYPES.some((own) => own === type);
  const [asSchema] = isOwnName ? toTableSchema([{ name, type: type as FieldType }]).fields : [{ name, type }];
  const [field] = fromTableSchema({ fields: [{ ...asSchema, ...check, name }] });
  if (type === undefined || type === 'any') return { ...source, missingValues: field.missingValues };
  if (field.type === 'decimal' && isNumeric(source.type)) return { ...field, type: source.type };
  // Table Schema has one type for times with a zone and without.
  if (type !== 'datetime' || source.type === 'datetime' || (isTemporal(source.type) && source.type !== 'timestamp'))
    return field;
  return { ...field, type: 'timestamp', spelling: { ...field.spelling, utc: true } };
}

/** The fields of a table, as the checks name and declare them. */
export class Readers {
  readonly fields: readonly Field[];
  readonly #checks: readonly Check[];
  readonly #indexes: ReadonlyMap<string, number>;
  readonly #readers = new Map<number, CellReader>();

  constructor(fields: readonly Field[], checks: readonly Check[]) {
    this.fields = fields;
    this.#checks = checks.filter(({ type, missingValues }) => type ?? missingValues);
    this.#indexes = new Map([
      ...fields.map(({ name }, index) => [looseName(name), index] as const),
      ...fields.map(({ name }, index) => [name, index] as const),
    ]);
  }

  /** Exact names win over those in another letter case. */
  indexOf(name: string): number | undefined {
    return this.#indexes.get(name) ?? this.#indexes.get(looseName(name));
  }

  /** A check with no type of its own goes by the first that gives the field one. */
  for(name: string, check: Check = {}): CellReader | undefined {
    const index = this.indexOf(name);
    if (index === undefined) return undefined;
    const source = this.fields[index];
    const first = this.#checks.find(({ field }) => field !== undefined && this.indexOf(field) === index);
    if (check !== first && (check.type ?? check.missingValues))
      return new CellReader(source, index, declaredField(source, check));
    const reader = this.#readers.get(index) ?? new CellReader(source, index, declaredField(source, first ?? {}));
    this.#readers.set(index, reader);
    return reader;
  }
}
