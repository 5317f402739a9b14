// The records of the Excel Binary File Format, [MS-XLS], and of Excel 5 and 95 before it.
import { damaged } from '../refusals.ts';

export const RECORD = {
  formula: 0x06,
  eof: 0x0a,
  date1904: 0x22,
  filePass: 0x2f,
  continue: 0x3c,
  codePage: 0x42,
  boundSheet: 0x85,
  mulRk: 0xbd,
  rString: 0xd6,
  xf: 0xe0,
  mergeCells: 0xe5,
  sst: 0xfc,
  labelSst: 0xfd,
  number: 0x203,
  label: 0x204,
  boolErr: 0x205,
  string: 0x207,
  rk: 0x27e,
  format: 0x41e,
  bof: 0x809,
} as const;

export interface BiffRecord {
  readonly type: number;
  readonly data: Buffer;
  /** The data of the Continue records that follow it. */
  readonly continued: readonly Buffer[];
}

/** The records of the substream at an offset, without those of any chart inside it. */
export function* recordsAt(stream: Buffer, offset: number): Generator<BiffRecord> {
  let at = offset;
  const next = (): Buffer => {
    const start = at + 4;
    at = start + stream.readUInt16LE(at + 2);
    if (at > stream.length) throw damaged('a record is incomplete');
    return stream.subarray(start, at);
  };
  if (stream.readUInt16LE(at) !== RECORD.bof) throw damaged('a sheet is not where the file says');
  let depth = 0;
  do {
    const type = stream.readUInt16LE(at);
    const data = next();
    const continued: Buffer[] = [];
    while (at + 4 <= stream.length && stream.readUInt16LE(at) === RECORD.continue) continued.push(next());
    if (type === RECORD.bof) depth++;
    if (depth === 1) yield { type, data, continued };
    if (type === RECORD.eof) depth--;
  } while (depth > 0);
}

/** Reading past the end of a buffer means that the file has less than it says. */
export function explainingOverruns<T>(read: () => T): T {
  try {
    return read();
  } catch (error) {
    throw error instanceof RangeError ? damaged('it ends inside a record') : error;
  }
}
