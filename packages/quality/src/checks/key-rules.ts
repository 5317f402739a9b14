import { type Batch, quote, RunError, type SourceStream, traceRow, type Value } from '@decant/core';
import { canonicalText } from '../canonical.ts';
import { type CellReader, Readers } from './cells.ts';
import { type Key, KeyIndex } from './key-index.ts';
import type { Rule } from './rule.ts';

const SHORT_INTEGER = /^(0|-?[1-9]\d{0,14})$/;

function keyOf(texts: readonly Value[]): Key | undefined {
  if (texts.includes(null)) return undefined;
  return texts.length === 1 && SHORT_INTEGER.test(String(texts[0])) ? Number(texts[0]) : JSON.stringify(texts);
}

/** The key of each row; undefined where part of it is missing. */
function keysOf(readers: readonly CellReader[], batch: Batch): readonly (Key | undefined)[] {
  const cells = readers.map((reader) => reader.read(batch));
  const isShortInteger = (value: Value): value is number => Number.isInteger(value) && Math.abs(value as number) < 1e15;
  const { values } = cells[0];
  if (cells.length === 1 && values.every(isShortInteger)) return values;
  const parts = cells.map(({ values, misfits }, place) => {
    const texts = values.map((value) => (value === null ? null : canonicalText(value, readers[place].field.type)));
    for (const { row, value = null } of misfits) texts[row] = value;
    return texts;
  });
  return values.map((_, row) => keyOf(parts.map((part) => part[row])));
}

function shownKey(key: Key): { value: Value; text: string } {
  const parts: string[] = typeof key === 'number' ? [String(key)] : JSON.parse(key);
  return { value: parts.length === 1 ? parts[0] : parts, text: parts.map(quote).join(', ') };
}

function subjectOf(readers: readonly CellReader[]): string {
  return readers.length === 1 ? readers[0].name : `(${readers.map(({ name }) => name).join(', ')})`;
}

export function uniqueRule(rule: 'unique' | 'uniqueKey' | 'primaryKey', readers: readonly CellReader[]): Rule {
  const index = new KeyIndex();
  return {
    rule,
    name: `${subjectOf(readers)} is ${rule === 'primaryKey' ? 'a primary key' : 'unique'}`,
    fields: readers.map(({ name }) => name),
    remembers: true,
    async test(batch, fail) {
      keysOf(readers, batch).forEach((key, row) => {
        if (key === undefined && rule === 'primaryKey') fail(row, null, 'The key is missing.');
        const first = key === undefined ? undefined : index.claim(key, batch.positions[row]);
        if (key === undefined || first === undefined) return;
        const { value, text } = shownKey(key);
        const { unit, position } = traceRow(batch.origin, first);
        fail(row, value, `${text} is already on ${unit} ${position}.`);
      });
      await index.makeRoom();
    },
    close: () => index.close(),
  };
}

/** The table that a foreign key points to. */
export interface Reference {
  readonly label: string;
  readonly fields: readonly string[];
  open(): Promise<SourceStream>;
}

async function fillIndex(
  index: KeyIndex,
  reference: Reference,
  own: readonly CellReader[],
  signal?: AbortSignal,
): Promise<void> {
  const input = await reference.open();
  try {
    await input.initialize({ signal });
    const all = new Readers(input.fields, []);
    const readers = reference.fields.map((name, place) => {
      const reader = all.for(name);
      if (!reader)
        throw new RunError('UNKNOWN_FIELD', `A foreign key refers to ${quote(name)}, which it lacks.`, {
          dataset: reference.label,
        });
      // Codes with leading zeros in one table may all look like numbers in the other.
      return reader.as(
        own[place].field.type === 'integer' && reader.field.type === 'string' ? 'string' : own[place].field.type,
      );
    });
    for await (const batch of input.batches({ signal, badRows: 'keep' })) {
      for (const key of keysOf(readers, batch)) if (key !== undefined) index.claim(key, 0);
      await index.makeRoom();
    }
  } finally {
    await input.release();
  }
}

export function foreignKeyRule(readers: readonly CellReader[], reference: Reference, signal?: AbortSignal): Rule {
  if (readers.length !== reference.fields.length) {
    throw new RunError('INVALID_OPTION', 'A foreign key must have as many fields as it refers to.');
  }
  const index = new KeyIndex();
  let filling: Promise<void> | undefined;
  return {
    rule: 'foreignKey',
    name: `${subjectOf(readers)} is in ${reference.label}`,
    fields: readers.map(({ name }) => name),
    async test(batch, fail) {
      filling ??= fillIndex(index, reference, readers, signal);
      await filling;
      keysOf(readers, batch).forEach((key, row) => {
        if (key === undefined || index.has(key)) return;
        const { value, text } = shownKey(key);
        fail(row, value, `${text} is not in ${reference.label}.`);
      });
    },
    close: () => index.close(),
  };
}

/** For a table that refers to itself while rows are being set aside: no row that stays may refer to one that goes. */
export function keptParentsRule(children: readonly CellReader[], parents: readonly CellReader[]): Rule {
  const [kept, setAside, wanted] = [new KeyIndex(), new KeyIndex(), new KeyIndex()];
  const remember = async (index: KeyIndex, readers: readonly CellReader[], batch: Batch): Promise<void> => {
    for (const key of keysOf(readers, batch)) if (key !== undefined) index.claim(key, 0);
    await index.makeRoom();
  };
  return {
    rule: 'foreignKey',
    name: `${subjectOf(children)} refers to no row that was set aside`,
    fields: children.map(({ name }) => name),
    async seeOutcome(all, good) {
      await remember(wanted, children, good);
      await remember(kept, parents, good);
      if (good.length < all.length) await remember(setAside, parents, all);
    },
    conclude() {
      for (const key of setAside.keys())
        if (wanted.has(key) && !kept.has(key)) return `A row refers to ${shownKey(key).text}, which was.`;
      return undefined;
    },
    close() {
      for (const index of [kept, setAside, wanted]) index.close();
    },
  };
}
