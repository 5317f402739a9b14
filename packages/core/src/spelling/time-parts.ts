import { isRealDate, MOST_FRACTION_DIGITS } from './plain.ts';

export type TimeType = 'date' | 'time' | 'datetime' | 'timestamp';

export const MONTHS = 'January February March April May June July August September October November December'.split(
  ' ',
);
export const WEEKDAYS = 'Sunday Monday Tuesday Wednesday Thursday Friday Saturday'.split(' ');

const MONTH_NUMBERS = new Map(
  MONTHS.flatMap((name, index): [string, number][] => [
    [name.toLowerCase(), index + 1],
    [name.slice(0, 3).toLowerCase(), index + 1],
  ]),
).set('sept', 9);

/** A month's number from its English name or its digits; 0 if it is neither. */
export function monthNumber(text: string): number {
  return MONTH_NUMBERS.get(text.toLowerCase()) ?? (Number(text) || 0);
}

/** As strptime does: 69 to 99 are in the 1900s, and 00 to 68 in the 2000s. */
export function fullYear(twoDigits: number): number {
  return twoDigits + (twoDigits < 69 ? 2000 : 1900);
}

export function pad(number: number, width = 2): string {
  return String(number).padStart(width, '0');
}

export function isoDate(year: number, month: number, day: number): string | undefined {
  return isRealDate(year, month, day) ? `${pad(year, 4)}-${pad(month)}-${pad(day)}` : undefined;
}

export interface ClockParts {
  readonly hour?: string;
  readonly minute?: string;
  readonly second?: string;
  readonly fraction?: string;
  readonly meridiem?: string;
}

export function isoClock({
  hour = '0',
  minute = '0',
  second = '0',
  fraction,
  meridiem,
}: ClockParts): string | undefined {
  let hours = Number(hour);
  if (meridiem) {
    if (hours > 12) return undefined;
    hours = (hours % 12) + (/^p/i.test(meridiem) ? 12 : 0);
  }
  if (hours > 23 || Number(minute) > 59 || Number(second) > 59) return undefined;
  if (fraction && fraction.length > MOST_FRACTION_DIGITS) return undefined;
  return `${pad(hours)}:${pad(Number(minute))}:${pad(Number(second))}${fraction ? `.${fraction}` : ''}`;
}

export const ZONE = String.raw`Z|(?:UTC|GMT)?[+-]\d\d(?::?\d\d)?|UTC|GMT`;

export function isoZone(text: string): string | undefined {
  const match = /([+-])(\d\d):?(\d\d)?/.exec(text);
  if (!match) return 'Z';
  const [, sign, hours, minutes = '00'] = match;
  return Number(hours) < 24 && Number(minutes) < 60 ? `${sign}${hours}:${minutes}` : undefined;
}
