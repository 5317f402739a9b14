import {
  type ByteSink,
  type ByteSource,
  checkSameUnit,
  type Field,
  isNumeric,
  isTemporal,
  pairFields,
  respellerFor,
  SourceStream,
  singleTableEndpoint,
  type WriteRequest,
} from '@decant/core';
import { cannotAppend } from '@decant/io';
import { type CellSpeller, originalSpeller, plainSpeller } from './cell-text.ts';
import { CsvTable } from './csv-table.ts';
import { type CsvPlan, CsvWriter } from './csv-writer.ts';

/** New numbers and dates are spelt like those above them, or the column would no longer read as one type. */
function spellerFor(incoming: Field, existing: Field | undefined): CellSpeller {
  const { type } = incoming;
  checkSameUnit(incoming, existing);
  const isAlike =
    existing && ((isNumeric(type) && isNumeric(existing.type)) || (isTemporal(type) && isTemporal(existing.type)));
  if (!isAlike || JSON.stringify(existing.spelling) === JSON.stringify(incoming.spelling))
    return originalSpeller(incoming);
  return plainSpeller(incoming, respellerFor({ ...existing, type }));
}

/** Reads the whole file, to learn how it spells its values and to be sure that it ends with a sound row. */
async function fieldsOf(table: CsvTable): Promise<readonly Field[]> {
  const input = new SourceStream(singleTableEndpoint('its present content', { read: async () => table }));
  for await (const _ of input.batches()) break;
  return input.fields;
}

function planFor(table: CsvTable, existing: readonly Field[], incoming: readonly Field[]): CsvPlan {
  const { names, header } = table.discovered.layout;
  const slots = names.map((name): Field => ({ name, type: 'string' }));
  // With no header, there is nothing to go by but the order.
  const byOrder = header.length === 0 && incoming.length === names.length;
  const sources = byOrder ? names.map((_, index) => index) : pairFields(incoming, slots);
  const fields = slots.map((slot, index) => {
    const source = incoming[sources[index]];
    return source ? { ...source, name: byOrder ? source.name : slot.name } : slot;
  });
  const byName = new Map(existing.map((field) => [field.name, field]));
  const { dialect, quotesEveryCell } = table.sniffed;
  return {
    fields,
    spellers: fields.map((field, index) => spellerFor(field, byName.get(names[index]))),
    style: { ...dialect, quotesEveryCell },
  };
}

function encoding(output: ByteSink, name: string): ByteSink {
  if (name === 'utf-8') return output;
  return {
    write(bytes) {
      const units = Buffer.from(Buffer.from(bytes).toString(), 'utf16le');
      return output.write(name === 'utf-16be' ? units.swap16() : units);
    },
  };
}

/** Copies a CSV file to the output, and gives a writer that goes on in its manner. Gives nothing if the file is blank. */
export async function appendTo(
  existing: ByteSource,
  output: ByteSink,
  request: WriteRequest,
  delimiter: string,
  respell?: (field: Field) => CellSpeller,
): Promise<CsvWriter | undefined> {
  const table = await CsvTable.open(existing, { notify: () => {} }, delimiter);
  if (table.discovered.layout.names.length === 0) return undefined;
  const plan = planFor(table, await fieldsOf(table), request.fields);
  const { dialect } = table.sniffed;
  if (table.discovered.hasFooter) throw cannotAppend('the file has totals or notes below its table');
  if (dialect.quote === '') throw cannotAppend('the file never quotes its cells');

  let end: Buffer = Buffer.alloc(0);
  for await (const chunk of existing.chunks()) {
    end = Buffer.concat([end, chunk.subarray(-2)]).subarray(-2);
    await output.write(chunk);
  }
  const encoded = encoding(output, dialect.encoding);
  if (!/[\r\n]$/.test(new TextDecoder(dialect.encoding).decode(end))) await encoded.write(Buffer.from(dialect.lineEnd));
  return new CsvWriter(encoded, respell ? { ...plan, spellers: plan.fields.map(respell) } : plan, request.notify);
}
