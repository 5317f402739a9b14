import type { DateOrder } from '../field.ts';
import { fullYear, isoClock, isoDate, isoZone, monthNumber, type TimeType, WEEKDAYS, ZONE } from './time-parts.ts';

/** What a piece of text could mean as a date or time. At least one of the two readings is set. */
export interface SpeltTime {
  readonly type: TimeType;
  /** Its ISO form if the day comes before the month, or if order doesn't arise. */
  readonly dmy?: string;
  /** Its ISO form if the month comes before the day, or if order doesn't arise. */
  readonly mdy?: string;
  /** Its strptime pattern, with `%1` and `%2` where day and month stand in an order yet to be settled. */
  readonly pattern: string;
  /** The century is a guess. */
  readonly shortYear?: boolean;
}

type SpeltDate = Omit<SpeltTime, 'type'>;

const LONGEST = 64;
const CLOCK = new RegExp(
  String.raw`(^|T|,? +(?:at )?)(\d{1,2}):(\d\d)(?::(\d\d)(?:([.,])(\d+))?)?(?:(\s?)([ap]\.?m\.?))?(?:( ?)(${ZONE}))?$`,
  'i',
);
const WEEKDAY = new RegExp(`^(${WEEKDAYS.map((name) => `${name}|${name.slice(0, 3)}`).join('|')})(,? )`, 'i');
const YEAR_FIRST = /^(\d{4})([-/.]|\. )(\d{1,2}|[a-z]{3,9})\2(\d{1,2})$/i;
const YEAR_FIRST_CJK = /^(\d{4})([年년] ?)(\d{1,2})([月월] ?)(\d{1,2})([日일])$/;
const YEAR_LAST = /^(\d{1,2})([-/.]|\. )(\d{1,2})\2(\d{4}|\d\d)$/;
const DAY_THEN_NAME = /^(\d{1,2})(?:st|nd|rd|th)?(\.? |[-/]?)([a-z]{3,9})(\.?,? |[-/]?)(\d{4}|\d\d)$/i;
const NAME_THEN_DAY = /^([a-z]{3,9})(\.? +|[-/])(\d{1,2})(?:st|nd|rd|th)?(, ?|[-/ ])(\d{4}|\d\d)$/i;

function monthCode(month: string): string {
  return /^\d/.test(month) ? '%m' : month.length > 3 ? '%B' : '%b';
}

function dateOf(year: string, month: string, day: string): string | undefined {
  return isoDate(year.length === 2 ? fullYear(Number(year)) : Number(year), monthNumber(month), Number(day));
}

function settled(year: string, month: string, day: string, pattern: string): SpeltDate {
  const iso = dateOf(year, month, day);
  return { dmy: iso, mdy: iso, pattern, shortYear: year.length === 2 };
}

function readDate(text: string): SpeltDate | undefined {
  const yearCode = (year: string): string => (year.length === 2 ? '%y' : '%Y');
  let match = YEAR_LAST.exec(text);
  if (match) {
    const [, first, mark, second, year] = match;
    const [dmy, mdy] = [dateOf(year, second, first), dateOf(year, first, second)];
    return { dmy, mdy, pattern: `%1${mark}%2${mark}${yearCode(year)}`, shortYear: year.length === 2 };
  }
  match = YEAR_FIRST.exec(text);
  if (match) return settled(match[1], match[3], match[4], `%Y${match[2]}${monthCode(match[3])}${match[2]}%d`);
  match = DAY_THEN_NAME.exec(text);
  if (match) {
    const [, day, gap, month, lastGap, year] = match;
    return settled(year, month, day, `%d${gap}${monthCode(month)}${lastGap}${yearCode(year)}`);
  }
  match = NAME_THEN_DAY.exec(text);
  if (match) {
    const [, month, gap, day, lastGap, year] = match;
    return settled(year, month, day, `${monthCode(month)}${gap}%d${lastGap}${yearCode(year)}`);
  }
  match = YEAR_FIRST_CJK.exec(text);
  if (match) return settled(match[1], match[3], match[5], `%Y${match[2]}%m${match[4]}%d${match[6]}`);
  match = WEEKDAY.exec(text);
  const date = match && readDate(text.slice(match[0].length));
  if (!match || !date) return undefined;
  return { ...date, pattern: `${match[1].length > 3 ? '%A' : '%a'}${match[2]}${date.pattern}` };
}

/** Reads trimmed text as a date, a time or both, in the usual spellings. Month names are English. */
export function readTime(text: string): SpeltTime | undefined {
  if (text.length > LONGEST) return undefined;
  const match = text.includes(':') ? CLOCK.exec(text) : null;
  const date = match?.index === 0 ? undefined : readDate(match ? text.slice(0, match.index) : text);
  if (!match) return date && (date.dmy || date.mdy) ? { type: 'date', ...date } : undefined;

  const [, joint, hour, minute, second, point, fraction, meridiemGap, meridiem, zoneGap, zone] = match;
  const clock = isoClock({ hour, minute, second, fraction, meridiem });
  const offset = zone ? isoZone(zone) : '';
  if (!clock || offset === undefined) return undefined;
  const pattern = [
    meridiem ? '%I:%M' : '%H:%M',
    second && ':%S',
    fraction && `${point}%f`,
    meridiem && `${meridiemGap}%p`,
    zone && `${zoneGap}%z`,
  ].join('');
  if (match.index === 0) return joint || zone ? undefined : { type: 'time', dmy: clock, mdy: clock, pattern };
  if (!date || !(date.dmy || date.mdy)) return undefined;
  return {
    type: zone ? 'timestamp' : 'datetime',
    dmy: date.dmy && `${date.dmy}T${clock}${offset}`,
    mdy: date.mdy && `${date.mdy}T${clock}${offset}`,
    pattern: date.pattern + joint + pattern,
    shortYear: date.shortYear,
  };
}

/** A pattern from `readTime`, with day and month in their places. */
export function inOrder(pattern: string, order: DateOrder): string {
  return pattern.replace('%1', `%${order[0]}`).replace('%2', `%${order[1]}`);
}
