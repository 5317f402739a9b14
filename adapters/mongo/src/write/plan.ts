import { type Field, isTemporal, listNames, quote, type WriteRequest } from '@decant/core';
import type { Server } from '../server/server.ts';
import { indexesFor } from './indexes.ts';
import { TRANSACTION_MEBIBYTES } from './merge-group.ts';
import { isMerge, type MergeTarget, type Target, targetFor } from './target.ts';

/** Whether a field's size allows values that its BSON type can't hold. Only the rows can tell if there are any. */
function mayOverflow({ type, precision = 0, scale = 0 }: Field): boolean {
  if (isTemporal(type)) return scale > 3;
  return (type === 'integer' && precision > 18) || (type === 'decimal' && precision > 34);
}

function noteOverflows({ name, layout, request }: Target): void {
  request.fields.forEach((field, index) => {
    const stored = layout.stored[index];
    if (!mayOverflow(field) || !stored.limit || stored.isText) return;
    const outcome = layout.fixed.includes(stored) ? 'stops the load, without --evolve' : 'makes the whole field text';
    const message = `In ${quote(name)}, a value of ${quote(field.name)} may not fit, since ${stored.limit}. One that doesn't ${outcome}.`;
    request.notify({ code: 'STORED_AS_TEXT', message, field: field.name });
  });
}

function rebuildSteps(target: Target): string[] {
  const { name, existing } = target;
  const options = Object.keys(existing?.info.options ?? {});
  return [
    `create a staging collection${options.length > 0 ? ` with the same ${options.join(', ')}` : ''}`,
    ...indexesFor(target).map((index) => `create the ${index.unique ? 'unique ' : ''}index ${quote(index.name)} on it`),
    'insert the rows',
    `rename it to ${quote(name)}${existing ? ', in place of the old collection' : ''}`,
  ];
}

function mergeSteps({ name, layout, request }: MergeTarget, { hasTransactions }: Server): string[] {
  const key = listNames(layout.key);
  return [
    hasTransactions ? `start a transaction, or beyond ${TRANSACTION_MEBIBYTES} MiB a journal` : 'start a journal',
    ...layout.changed.map(({ field }) => `add or widen the field ${quote(field.name)}, as ${field.type}`),
    ...(request.deleteMissing ? [`delete the documents whose ${key} the source doesn't have`] : []),
    request.mode === 'upsert' ? `upsert the rows into ${quote(name)} by ${key}` : `insert the rows into ${quote(name)}`,
    'commit',
  ];
}

/** What a load would do, in words, since MongoDB has no statements to show. */
export async function planFor(server: Server, request: WriteRequest): Promise<string[]> {
  const target = await targetFor(server, request);
  noteOverflows(target);
  return isMerge(target) ? mergeSteps(target, server) : rebuildSteps(target);
}
