// A schema that another program, or a person, wrote is a claim about the values. This checks it against them.
import {
  type BadCell,
  type Column,
  converterFor,
  type Field,
  fitterFor,
  type Notice,
  type Notify,
  quote,
  type RawBatch,
  Sightings,
  textReaderFor,
  type Value,
  withPrimaryKey,
} from '@decant/core';

const PLAIN_DATETIME = /^[\d-]{10}[T ][\d:.]+$/;

/** Table Schema has one type for times with and without a zone, so only the values can tell which a field holds. */
function withZone(field: Field, column: Column): Field {
  if (field.type !== 'datetime') return field;
  const zoned: Field = { ...field, type: 'timestamp' };
  const read = textReaderFor(zoned, field.spelling ?? {});
  const hasZone = (text: Value): boolean =>
    typeof text === 'string' && !PLAIN_DATETIME.test(text) && typeof read(text.trim()) === 'string';
  return column.values().some(hasZone) ? zoned : field;
}

/** The values that break one claim. */
class Misfits {
  readonly #sightings = new Sightings();
  #example = '';
  #unit = 'line';

  get areAny(): boolean {
    return this.#sightings.count > 0;
  }

  /** Fits the column, and notes the cells that don't fit. */
  gather(fit: ReturnType<typeof fitterFor>, column: Column, { positions, origin }: RawBatch): Column {
    const badCells: BadCell[] = [];
    const fitted = fit(column, badCells);
    for (const { row } of badCells) this.#sightings.add(positions[row]);
    this.#example ||= badCells[0]?.reason ?? '';
    this.#unit = origin.unit;
    return fitted;
  }

  notice(code: string, field: string, what: string, advice = ''): Notice {
    const message = `${quote(field)} ${what} (${this.#sightings.describe(this.#unit)}): ${this.#example}${advice}`;
    return { code, message, field, lines: this.#sightings.positions };
  }
}

class Claim {
  #field: Field;
  readonly #ofType = new Misfits();
  readonly #ofLimits = new Misfits();

  constructor(field: Field) {
    this.#field = field;
  }

  check(column: Column, batch: RawBatch): void {
    const { type, nullable, maxLength } = this.#field;
    if (type === 'string' && nullable !== false && maxLength === undefined) return;
    this.#field = withZone(this.#field, column);
    const converted = this.#ofType.gather(converterFor(this.#field), column, batch);
    this.#ofLimits.gather(fitterFor({ ...this.#field, missingValues: undefined }), converted, batch);
  }

  /** As in any other source, a column that some values spoil stays text. */
  settled(notify: Notify): Field {
    const field = this.#field;
    const { name, type } = field;
    const unlimited = { ...field, nullable: undefined, maxLength: undefined, precision: undefined, scale: undefined };
    if (this.#ofType.areAny) {
      const what = 'is kept as text, because values break its type in the schema';
      notify(this.#ofType.notice('KEPT_AS_TEXT', name, what, ` To convert it, use --type ${name}=${type}.`));
      return { ...unlimited, type: 'string', spelling: undefined };
    }
    if (!this.#ofLimits.areAny) return field;
    notify(
      this.#ofLimits.notice('CONSTRAINT_DROPPED', name, 'is read without its constraints, because values break them'),
    );
    return unlimited;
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
  const settled = claims.map((claim) => claim.settled(notify));
  const isKeyBroken = settled.some(({ primaryKey, nullable }) => primaryKey && nullable !== false);
  return isKeyBroken ? withPrimaryKey(settled, []) : settled;
}
