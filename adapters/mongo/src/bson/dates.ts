// BSON dates are milliseconds since 1970 in UTC. Both directions go by bytes, since a Date per cell is slow.
import {
  type ByteWriter,
  DAY_SECONDS,
  type FieldType,
  fractionAt,
  isInCalendar,
  scanTime,
  secondsAt,
  TIME,
  writeClock,
  writeDate,
  writePadded,
} from '@decant/core';

export const DAY_MS = DAY_SECONDS * 1000;
const POINT = 0x2e;
const UPPER_T = 0x54;
const UPPER_Z = 0x5a;

/** Within the years 1 to 9999, which are all that a field of dates holds. */
export function isOrdinaryDate(milliseconds: number): boolean {
  return isInCalendar(milliseconds / DAY_MS);
}

/** The instant of an ISO date, datetime or timestamp; NaN if a BSON date can't hold it exactly. */
export function millisecondsOf(bytes: Uint8Array, start: number, end: number): number {
  const shape = scanTime(bytes, start, end);
  if (shape < 0 || (shape & TIME.kindMask) === TIME.time) return Number.NaN;
  const digits = shape >> TIME.fractionShift;
  if (digits > 3 && fractionAt(bytes, start, end, digits) % 10 ** (digits - 3) !== 0) return Number.NaN;
  const instant = secondsAt(bytes, start, end) * 1000 + fractionAt(bytes, start, end, 3);
  return isOrdinaryDate(instant) ? instant : Number.NaN;
}

/** Writes an ordinary date as ISO text: a `date`, a `datetime`, or for any other type a timestamp. */
export function writeIsoDate(writer: ByteWriter, milliseconds: number, type: FieldType): void {
  writer.reserve(24);
  const { bytes } = writer;
  const days = Math.floor(milliseconds / DAY_MS);
  writeDate(writer, days);
  if (type === 'date') return;
  const clock = (milliseconds - days * DAY_MS) | 0;
  bytes[writer.length++] = UPPER_T;
  writeClock(writer, (clock / 1000) | 0);
  if (clock % 1000 > 0) {
    bytes[writer.length++] = POINT;
    writePadded(writer, clock % 1000, 3);
  }
  if (type !== 'datetime') bytes[writer.length++] = UPPER_Z;
}
