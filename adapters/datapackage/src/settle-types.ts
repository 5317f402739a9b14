// A schema that another program, or a person, wrote is a claim about the values. This checks it against them.
import {
  type BadCell,
  type Column,
  converterFor,
  type Field,
  type Notify,
  quote,
  type RawBatch,
  Sightings,
  textReaderFor,
} from '@decant/core';

/** Table Schema has one type for times with and without a zone, so only the values can tell which a field holds. */
function withZone(field: Field, column: Column): Field {
  if (field.type !== 'datetime') return field;
  const zoned: Field = { ...field, type: 'timestamp' };
  const read = textReaderFor(zoned, field.spelling ?? {});
  return column.values().some((text) => typeof text === 'string' && typeof read(text.trim()) === 'string')
    ? zoned
    : field;
}

class Claim {
  field: Field;
  readonly #misfits = new Sightings();
  #example = '';
  #unit = 'line';

  constructor(field: Field) {
    this.field = field;
  }

  check(column: Column, { positions, origin }: RawBatch): void {
    if (this.field.type === 'string') return;
    this.field = withZone(this.field, column);
    const badCells: BadCell[] = [];
    converterFor(this.field)(column, badCells);
    for (const { row } of badCells) this.#misfits.add(positions[row]);
    this.#example ||= badCells[0]?.reason ?? '';
    this.#unit = origin.unit;
  }

  /** As in any other source, a column that some values spoil stays text. */
  settled(notify: Notify): Field {
    if (this.#misfits.count === 0) return this.field;
    const { name, type } = this.field;
    const message = `${quote(name)} is kept as text, because values break its type in the schema (${this.#misfits.describe(this.#unit)}): ${this.#example} To convert it, use --type ${name}=${type}.`;
    notify({ code: 'KEPT_AS_TEXT', message, field: name, lines: this.#misfits.positions });
    return { ...this.field, type: 'string', spelling: undefined, precision: undefined, scale: undefined };
  }
}

/** The fields that hold all the values. The batches have a column for each, in order. */
export async function settleTypes(
  fields: readonly Field[],
  batches: AsyncIterable<RawBatch>,
  notify: Notify,
  limit = Number.POSITIVE_INFINITY,
): Promise<Field[]> {
  const claims = fields.map((field) => new Claim(field));
  let rows = 0;
  for await (const batch of batches) {
    for (const [index, claim] of claims.entries()) claim.check(batch.columns[index], batch);
    rows += batch.positions.length;
    if (rows >= limit) break;
  }
  return claims.map((claim) => claim.settled(notify));
}
