// Decides the fields of rows that came from functions, or from several tables, and gives the rows those fields.

import { isDeepStrictEqual } from 'node:util';
import {
  type BadCell,
  Batch,
  type Column,
  converterFor,
  type Field,
  given,
  hasType,
  isNumeric,
  nullColumn,
  Pins,
  Survey,
  ValueColumn,
} from '@decant/core';
import { withoutOriginal } from '../steps/columns/retype.ts';
import { holdsValue } from './blanks.ts';
import { isOpen, unkeyed } from './open-field.ts';
import { areSpeltAlike, uniteFields } from './unite-fields.ts';

/** What the batches have shown of one name. */
interface Sighting {
  /** Of its columns that no function changed and that hold values. */
  kept?: Field;
  /** The first field that it had, with values or not. */
  was?: Field;
  isFilled: boolean;
  /** It had the same field in every batch, before any function changed it. */
  hasOnePast: boolean;
  /** A function has given it, in some batch, if only as nulls. */
  isTouched?: boolean;
  /** It is null in a whole batch, or in a key. */
  isEmptied?: boolean;
  /** All that functions gave are of the type that it had. */
  conforms: boolean;
  isSpeltAlike: boolean;
  batchCount: number;
}

const UNSEEN: Sighting = { isFilled: false, hasOnePast: true, conforms: true, isSpeltAlike: true, batchCount: 0 };

/** Values that still suit the type that their field had keep it: whole amounts stay decimals, and ISO text stays text. */
function filledField(inferred: Field, { was, conforms }: Sighting): Field {
  if (!was) return inferred;
  const { name, label, description, unit, primaryKey, analyticalType } = was;
  const about = given({ label, description, primaryKey, nullable: primaryKey ? false : undefined });
  if (isNumeric(was.type) && isNumeric(inferred.type)) {
    const sized = was.type === 'float' ? was : { ...was, precision: 1, scale: 0 };
    return { ...uniteFields({ ...inferred, ...given({ unit, analyticalType }) }, sized), ...about };
  }
  if (inferred.type === was.type) return { ...inferred, ...given({ analyticalType }), ...about };
  return conforms && was.type !== 'json' ? { name, type: was.type, ...about } : { ...inferred, ...about };
}

export class Settlement {
  readonly #survey = new Survey({ pins: new Pins() });
  readonly #sightings = new Map<string, Sighting>();
  #batchCount = 0;
  #lastPosition = 0;
  /** A function has made several rows of one. */
  #repeatsRows = false;
  /** For a table with no rows. */
  #lastFields: readonly Field[] = [];

  observe(batch: Batch): void {
    if (batch.fields.length > 0) this.#lastFields = batch.fields;
    if (batch.length === 0) return;
    this.#see(batch.fields, batch.columns);
    this.#seePositions(batch.positions);
    const open = batch.fields.flatMap((field, index) => (isOpen(field) ? [index] : []));
    const names = open.map((index) => batch.fields[index].name);
    this.#survey.observe({ ...batch, names, columns: open.map((index) => batch.columns[index]) });
  }

  /** Takes in a table by its fields alone. */
  expect(fields: readonly Field[]): void {
    this.#see(fields);
  }

  /** Adds those of these fields that no row has shown. */
  include(fields: readonly Field[]): void {
    for (const field of fields)
      if (!this.#sightings.has(field.name)) this.#sightings.set(field.name, { ...UNSEEN, was: field });
  }

  /** The names whose values a function has changed in some batches, and not in others. */
  partlyChanged(): Set<string> {
    const names = new Set<string>();
    for (const [name, { kept, isTouched, hasOnePast }] of this.#sightings)
      if (kept && isTouched && hasOnePast) names.add(name);
    return names;
  }

  /** The `optional` names are fields only if they hold a value somewhere. */
  conclude(optional?: ReadonlySet<string>): { fields: Field[]; apply(batch: Batch): Batch } {
    if (this.#batchCount === 0)
      this.#see(
        this.#lastFields.map((field) => (isOpen(field) ? (field.was ?? { name: field.name, type: 'string' }) : field)),
      );
    const inferred = new Map(this.#survey.conclude().fields.map((field) => [field.name, field]));
    const used = [...this.#sightings].filter(([name, { kept, isFilled }]) => !optional?.has(name) || kept || isFilled);
    const settled = used.map(([name, sighting]) => this.#fieldOf(name, sighting, inferred.get(name)));
    const keepsKey = !this.#repeatsRows && used.every(([, { was }], at) => !was?.primaryKey || settled[at].primaryKey);
    const plans = used.map(([, sighting], at) => {
      const field = keepsKey ? settled[at] : unkeyed(settled[at]);
      return { field, keepsSpelling: sighting.isSpeltAlike && !sighting.isFilled, convert: converterFor(field) };
    });
    const fields = plans.map(({ field }) => field);
    const apply = (batch: Batch): Batch => {
      const places = new Map(batch.fields.map(({ name }, index) => [name, index]));
      const badCells: BadCell[] = [];
      const columns = plans.map(({ field, keepsSpelling, convert }) => {
        const place = places.get(field.name);
        if (place === undefined) return nullColumn(batch.length);
        const column = batch.columns[place];
        if (keepsSpelling && !isOpen(batch.fields[place]) && batch.fields[place].type === field.type) return column;
        // Amounts have their digits only in batches where none looks computed.
        const was = isOpen(batch.fields[place]) ? batch.fields[place].was : undefined;
        if (was?.type === 'decimal' && field.type !== 'decimal')
          return convert(new ValueColumn(column.values()), badCells);
        // Text that stands beside other text is as it was written.
        return withoutOriginal(convert(field.type === 'string' ? column : withoutOriginal(column), badCells));
      });
      return new Batch(fields, { ...batch, columns }).reject(badCells, batch);
    };
    return { fields, apply };
  }

  #see(fields: readonly Field[], columns?: readonly Column[]): void {
    this.#batchCount++;
    for (const [index, field] of fields.entries()) {
      const seen = this.#sightings.get(field.name) ?? { ...UNSEEN };
      this.#sightings.set(field.name, seen);
      seen.batchCount++;
      const was = isOpen(field) ? field.was : field;
      seen.was ??= was;
      seen.hasOnePast &&= !was || was === seen.was || isDeepStrictEqual(was, seen.was);
      seen.isTouched ||= isOpen(field);
      const column = columns?.[index];
      if (column && !holdsValue(column)) {
        seen.isEmptied = true;
      } else if (isOpen(field)) {
        seen.isFilled = true;
        if (was?.primaryKey) seen.isEmptied ||= column?.values().includes(null);
        if (column && seen.was && !isNumeric(seen.was.type)) seen.conforms &&= hasType(column, seen.was.type);
        else seen.conforms = false;
      } else {
        seen.isSpeltAlike &&= areSpeltAlike(seen.kept ?? field, field);
        const { spelling, missingValues } = field;
        const united = uniteFields(seen.kept ?? field, field);
        seen.kept =
          seen.isSpeltAlike && united !== field ? { ...united, ...given({ spelling, missingValues }) } : united;
      }
    }
  }

  #seePositions(positions: ArrayLike<number>): void {
    for (let row = 0; row < positions.length; row++) {
      this.#repeatsRows ||= positions[row] !== 0 && positions[row] === this.#lastPosition;
      this.#lastPosition = positions[row];
    }
  }

  #fieldOf(name: string, sighting: Sighting, inferred: Field | undefined): Field {
    const { kept, was, isFilled, batchCount } = sighting;
    const filled = isFilled && inferred ? filledField(inferred, sighting) : undefined;
    const united = kept && filled && uniteFields(kept, filled);
    const field = united ?? kept ?? filled ?? was ?? { name, type: 'string', inferred: true };
    if (batchCount === this.#batchCount && !sighting.isEmptied) return field;
    const { nullable: _, primaryKey: __, ...gapped } = field;
    return gapped;
  }
}
