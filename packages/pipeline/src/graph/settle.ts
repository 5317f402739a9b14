// Decides the fields of rows that came from functions, or from several tables, and gives the rows those fields.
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
} from '@decant/core';
import { withoutOriginal } from '../steps/columns/retype.ts';
import { isOpen } from './open-field.ts';
import { areSpeltAlike, uniteFields } from './unite-fields.ts';

/** What the batches have shown of one name. */
interface Sighting {
  /** Of its columns that no function changed and that hold values. */
  kept?: Field;
  /** The first field that it had, with values or not. */
  was?: Field;
  isFilled: boolean;
  /** A function has made it null in a whole batch. */
  isEmptied?: boolean;
  /** All that functions gave are of the type that it had. */
  conforms: boolean;
  isSpeltAlike: boolean;
  batchCount: number;
}

function holdsValue(column: Column): boolean {
  for (let row = 0; row < column.length; row++) if (column.get(row) !== null) return true;
  return false;
}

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
  /** For a table with no rows. */
  #lastFields: readonly Field[] = [];

  observe(batch: Batch): void {
    if (batch.fields.length > 0) this.#lastFields = batch.fields;
    if (batch.length === 0) return;
    this.#see(batch.fields, batch.columns);
    const open = batch.fields.flatMap((field, index) => (isOpen(field) ? [index] : []));
    const names = open.map((index) => batch.fields[index].name);
    this.#survey.observe({ ...batch, names, columns: open.map((index) => batch.columns[index]) });
  }

  /** Takes in a table by its fields alone. */
  expect(fields: readonly Field[]): void {
    this.#see(fields);
  }

  /** The `optional` names are fields only if they hold a value somewhere. */
  conclude(optional?: ReadonlySet<string>): { fields: Field[]; apply(batch: Batch): Batch } {
    if (this.#batchCount === 0)
      this.#see(
        this.#lastFields.map((field) => (isOpen(field) ? (field.was ?? { name: field.name, type: 'string' }) : field)),
      );
    const inferred = new Map(this.#survey.conclude().fields.map((field) => [field.name, field]));
    const used = [...this.#sightings].filter(([name, { kept, isFilled }]) => !optional?.has(name) || kept || isFilled);
    const plans = used.map(([name, sighting]) => {
      const field = this.#fieldOf(name, sighting, inferred.get(name));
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
      const seen = this.#sightings.get(field.name) ?? {
        isFilled: false,
        conforms: true,
        isSpeltAlike: true,
        batchCount: 0,
      };
      this.#sightings.set(field.name, seen);
      seen.batchCount++;
      seen.was ??= isOpen(field) ? field.was : field;
      const column = columns?.[index];
      if (column && !holdsValue(column)) {
        seen.isEmptied ||= isOpen(field);
      } else if (isOpen(field)) {
        seen.isFilled = true;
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
