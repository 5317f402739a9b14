import { type ByteSink, type ByteSource, badRowError } from '@decant/core';
import { cannotAppend, openText } from '@decant/io';
import type { JsonStyle } from './json-writer.ts';
import { findLayout } from './layout.ts';
import { RecordGatherer } from './record-gatherer.ts';
import { Sequence, unitOf } from './sequence.ts';

/** Copies a file's records to the output, once they have proved sound, and says how to go on. Nothing if it has none. */
export async function copyRecords(
  existing: ByteSource,
  output: ByteSink,
  saysLines: boolean,
): Promise<JsonStyle | undefined> {
  const text = await openText(existing);
  const { stretch, items, isLoneObject } = await findLayout(text, { notify: () => {} }, saysLines);
  if (text.encoding !== 'utf-8') throw cannotAppend('the file is not UTF-8');
  if (items !== 'records' || stretch.framing === 'member' || (isLoneObject && !saysLines))
    throw cannotAppend('the file is not an array of objects, nor one object to a line');
  const origin = { unit: unitOf(stretch) };
  const sequence = new Sequence(text, stretch, new RecordGatherer(new Set()));
  for await (const { badRows } of sequence.batches())
    if (badRows.length > 0) throw badRowError(origin, badRows[0], false);
  if (sequence.endOfItems === 0) return undefined;

  if (text.byteOrderMark) await output.write(Buffer.from('\ufeff'));
  for await (const chunk of text.chunks(0, sequence.endOfItems)) await output.write(chunk);
  const isLines = stretch.framing !== 'arrays';
  if (isLines) await output.write(Buffer.from('\n'));
  return { isLines, continues: true };
}
