import type { ByteSource } from '@decant/core';
import { readAllBytes } from '@decant/io';
import { damaged, encrypted, noWorkbookIn, unreadable } from '../refusals.ts';
import { lookOf } from '../sheet/number-formats.ts';
import type { Sheet } from '../sheet/sheet-table.ts';
import { type Globals, recordCells } from './cells.ts';
import { streamsIn } from './compound-file.ts';
import { type BiffRecord, explainingOverruns, RECORD, recordsAt } from './records.ts';
import { COMPOUND_SIGNATURE } from './signature.ts';
import { decoderFor, StringReader } from './string-reader.ts';

const MOST_BYTES = 64 * 2 ** 20;
const EXCEL_97 = 0x600;
const WORKSHEET = 0;

/** The records, which are usually a stream in a compound file. */
function workbookStream(bytes: Buffer): Buffer {
  if (bytes[0] === 0x09 && bytes[1] === 0x08) return bytes;
  if (bytes[0] === 0x09) {
    throw unreadable('It is from Excel 4 or earlier');
  }
  if (bytes.toString('latin1', 0, 4) !== COMPOUND_SIGNATURE) throw damaged('it does not start as an XLS file does');
  const streams = streamsIn(bytes);
  if (streams.has('encryptedpackage')) throw encrypted();
  const read = streams.get('workbook') ?? streams.get('book');
  if (!read) throw noWorkbookIn('an Office document');
  return read();
}

function sheetsIn(stream: Buffer): Sheet[] {
  const records: BiffRecord[] = [];
  for (const record of recordsAt(stream, 0)) {
    if (record.type === RECORD.filePass) throw encrypted();
    records.push(record);
  }
  const all = (wanted: number): BiffRecord[] => records.filter(({ type }) => type === wanted);
  const setting = (type: number): number | undefined => all(type)[0]?.data.readUInt16LE(0);
  const decode = setting(RECORD.bof) === EXCEL_97 ? undefined : decoderFor(setting(RECORD.codePage) ?? 1252);

  const strings: string[] = [];
  for (const table of all(RECORD.sst)) {
    const count = table.data.readUInt32LE(4);
    const reader = new StringReader(table, 8, decode);
    while (strings.length < count && !reader.isDone) strings.push(reader.read(2));
  }
  const codes = new Map(
    all(RECORD.format).map((format) => [
      format.data.readUInt16LE(0),
      new StringReader(format, 2, decode).read(decode ? 1 : 2),
    ]),
  );
  const looks = all(RECORD.xf).map(({ data }) => lookOf(data.readUInt16LE(2), codes));
  const globals: Globals = { strings, looks, epoch: setting(RECORD.date1904) ? 1904 : 1900, decode };

  return all(RECORD.boundSheet)
    .filter(({ data }) => data[5] === WORKSHEET)
    .map((sheet) => ({
      name: new StringReader(sheet, 6, decode).read(1),
      record: async (recording) =>
        explainingOverruns(() => recordCells(recordsAt(stream, sheet.data.readUInt32LE(0)), globals, recording)),
    }));
}

export async function xlsSheets(input: ByteSource): Promise<Sheet[]> {
  const bytes = await readAllBytes(input, MOST_BYTES, 'an XLS workbook');
  return explainingOverruns(() => sheetsIn(workbookStream(bytes)));
}
