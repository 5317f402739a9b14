import { range } from '../batch/column.ts';
import { type Destination, maximumIn } from '../delivery/destination.ts';
import { RunError } from '../errors.ts';
import { indexOfField, isNumeric, namesOf } from '../field.ts';
import type { Since } from '../options.ts';
import type { Step } from '../steps/step.ts';
import { compareValues } from '../values/compare.ts';
import { integerFrom, withoutExponent } from '../values/decimal.ts';
import { textOf } from '../values/text.ts';
import { comparableTime, secondsIn, shiftTime } from '../values/time.ts';
import { quote } from '../wording.ts';

const DEFAULT_OVERLAP = { time: '1h', number: 1000 };
/** The zone furthest behind UTC. A time with no zone can't be later than now there without perhaps being in the future. */
const WESTERNMOST_SECONDS = -12 * 3600;

function isCalendarTime(type: string): boolean {
  return type === 'date' || type === 'datetime' || type === 'timestamp';
}

function invalidOverlap(overlap: string | number, hint: string): RunError {
  return new RunError('INVALID_OPTION', `${quote(String(overlap))} is not an overlap for this field.`, { hint });
}

function earlierTime({ value, type }: Since, overlap: string | number): string {
  const seconds = String(overlap) === '0' ? 0 : secondsIn(String(overlap));
  if (seconds === undefined) throw invalidOverlap(overlap, 'Give a duration, such as 90s, 15m, 2h or 3d.');
  const now = shiftTime(new Date().toISOString(), type === 'timestamp' ? 0 : WESTERNMOST_SECONDS);
  const latest = { date: now.slice(0, 10), datetime: now.slice(0, -1) }[type as string] ?? now;
  // One row dated in the future must not hide every row until then.
  const cursor = compareValues(value, latest, type) > 0 ? latest : textOf(value);
  const earliest = `0001-01-01${cursor.slice(10)}`;
  const start = shiftTime(cursor, -seconds);
  return /^(0000|-)/.test(start) ? earliest : start;
}

function earlierNumber({ value }: Since, overlap: string | number): number | bigint {
  if (!/^\d+$/.test(String(overlap))) throw invalidOverlap(overlap, 'Give a whole number.');
  const [whole, fraction] = withoutExponent(textOf(value)).split('.');
  if (!/^-?\d+$/.test(whole)) throw new RunError('UNSUPPORTED', `The cursor is ${whole}, which no row can come after.`);
  const floor = BigInt(whole) - (fraction && whole.startsWith('-') ? 1n : 0n);
  return integerFrom(String(floor - BigInt(overlap)));
}

/** Where to start reading: the least cursor among the targets, less the overlap. Nothing if any target needs every row. */
export async function startOfWindow(
  targets: readonly Destination[],
  sourceName: string | undefined,
  field: string,
  overlap: string | number | undefined,
): Promise<Omit<Since, 'field'> | undefined> {
  const cursors: Since[] = [];
  for (const to of targets) {
    const cursor = await maximumIn(to, sourceName, field);
    if (!cursor) return undefined;
    cursors.push(cursor);
  }
  const least = cursors.reduce((a, b) => (compareValues(a.value, b.value, a.type) <= 0 ? a : b));
  const { type } = least;
  if (isNumeric(type)) return { type, value: earlierNumber(least, overlap ?? DEFAULT_OVERLAP.number) };
  if (isCalendarTime(type)) return { type, value: earlierTime(least, overlap ?? DEFAULT_OVERLAP.time) };
  throw notACursor(field, type);
}

function notACursor(field: string, type: string): RunError {
  return new RunError('INVALID_OPTION', `A ${type} can't be a cursor.`, {
    field,
    hint: '--incremental needs numbers, dates or timestamps. --type can pin a field to one.',
  });
}

/** Keeps the rows whose cursor is null, or not before the window. With no window, it only checks the field. */
export function rowsSince(name: string, since: Omit<Since, 'field'> | undefined): Step {
  return {
    name: 'incremental',
    start(fields) {
      const index = indexOfField(namesOf(fields), name);
      const { type } = fields[index];
      const isUsable = isNumeric(type)
        ? !since || isNumeric(since.type)
        : isCalendarTime(type) && !isNumeric(since?.type ?? type);
      const start =
        since && type === 'date' ? comparableTime(textOf(since.value), since.type).slice(0, 10) : since?.value;
      return {
        fields,
        process(batch) {
          const values = batch.columns[index].values();
          // A column with no values has no type to go by, and does no harm.
          if (!isUsable && values.some((value) => value !== null)) throw notACursor(name, type);
          if (start === undefined) return batch;
          const isNew = (row: number): boolean => {
            const value = values[row];
            return value === null || !(compareValues(value, start, type) < 0);
          };
          const kept = range(0, batch.length).filter(isNew);
          return kept.length === batch.length ? batch : batch.take(kept);
        },
      };
    },
  };
}
