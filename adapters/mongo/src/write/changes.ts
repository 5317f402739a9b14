import type { Place } from '@decant/core';
import { documentOf, rawArray, rawDouble, rawObject, rawString } from '../bson/build.ts';
import { asObject, elementsOf, MOST_DOCUMENT_BYTES, type RawValue, valueAt } from '../bson/elements.ts';
import type { Server } from '../server/server.ts';
import { type WriteResult, type WriteSettings, write } from '../server/wire.ts';

/** One document inserted, replaced or deleted. With its two sides swapped, it is its own undoing. */
export interface Change {
  readonly before?: Buffer;
  readonly after?: Buffer;
  /** The row that asks for it. */
  readonly place?: Place;
}

const STEP_BYTES = 4 << 20;
const STEP_CHANGES = 10_000;
const STATEMENT_ROOM = 1024;
const ROOT = rawString('$$ROOT');
const ONE = rawDouble(1);

export function sizeOf({ before, after }: Change): number {
  return (before?.length ?? 0) + (after?.length ?? 0);
}

/** Splits changes into runs that one message can hold. */
export function* stepsOf(changes: readonly Change[]): Generator<Change[]> {
  for (let first = 0; first < changes.length; ) {
    let end = first;
    let size = 0;
    while (end < changes.length && size < STEP_BYTES && end - first < STEP_CHANGES) size += sizeOf(changes[end++]);
    yield changes.slice(first, end);
    first = end;
  }
}

function literal(document: Buffer): RawValue {
  return rawObject({ $literal: asObject(document) });
}

/** Finds a stored document. If it is guarded, only while nobody has changed it. */
function filterFor(before: Buffer, isGuarded: boolean): RawValue {
  const guard = isGuarded && { $expr: rawObject({ $eq: rawArray([ROOT, literal(before)]) }) };
  return rawObject({ _id: rawObject({ $eq: valueAt(before, ['_id']) as RawValue }), ...guard });
}

function replacementBy(after: Buffer): RawValue {
  // A plain replacement is faster, but would take these names for operators.
  const hasDollars = after.includes('$') && elementsOf(after).some(([name]) => name.startsWith('$'));
  return hasDollars ? rawArray([rawObject({ $replaceWith: literal(after) })]) : asObject(after);
}

function statementFor(change: Change, guards: boolean): Buffer {
  const { before, after } = change;
  if (!before) return after as Buffer;
  const filter = filterFor(before, guards && sizeOf(change) < MOST_DOCUMENT_BYTES - STATEMENT_ROOM);
  return documentOf([['q', filter], after ? ['u', replacementBy(after)] : ['limit', ONE]]);
}

/**
 * Makes a step of changes, all of one kind. Outside a transaction, a document that is no longer as it was `before` is
 * left alone, and the count then falls short.
 */
export function applyStep(
  server: Server,
  collection: string,
  step: readonly Change[],
  settings: WriteSettings,
): Promise<WriteResult> {
  const [{ before, after }] = step;
  const statements = Buffer.concat(step.map((change) => statementFor(change, !settings.session)));
  return write(server, !before ? 'insert' : after ? 'update' : 'delete', collection, statements, settings);
}
