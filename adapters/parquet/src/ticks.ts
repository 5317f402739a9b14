// Parquet counts days since 1970, and ticks of 10^-digits seconds since 1970 or since midnight.
const DAY_MILLISECONDS = 86_400_000;
const FIRST_MILLISECOND = Date.parse('0001-01-01T00:00:00Z');
const LAST_MILLISECOND = Date.parse('9999-12-31T23:59:59.999Z');
const FRACTION = /\.(\d+)/;

export const UNIT_DIGITS = { MILLIS: 3, MICROS: 6, NANOS: 9 } as const;
export type Unit = keyof typeof UNIT_DIGITS;

const PER_SECOND = { MILLIS: 1000n, MICROS: 1_000_000n, NANOS: 1_000_000_000n } as const;

/** Outside the years 1 to 9999, text that is no date, so that the row is reported as bad. */
function isoOf(milliseconds: number, length: number): string {
  if (milliseconds >= FIRST_MILLISECOND && milliseconds <= LAST_MILLISECOND) {
    return new Date(milliseconds).toISOString().slice(0, length);
  }
  return milliseconds > 0 ? 'after the year 9999' : 'before the year 1';
}

export function dateOfDays(days: number): string {
  return isoOf(days * DAY_MILLISECONDS, 10);
}

export function daysOfDate(date: string): number {
  return Date.parse(date) / DAY_MILLISECONDS;
}

export function datetimeOfTicks(ticks: bigint, unit: Unit): string {
  const perSecond = PER_SECOND[unit];
  const rest = ((ticks % perSecond) + perSecond) % perSecond;
  const whole = isoOf(Number((ticks - rest) / perSecond) * 1000, 19);
  return rest === 0n ? whole : `${whole}.${String(rest).padStart(UNIT_DIGITS[unit], '0').replace(/0+$/, '')}`;
}

export function timeOfTicks(ticks: bigint, unit: Unit): string {
  const [day, time] = datetimeOfTicks(ticks, unit).split('T');
  if (day === '1970-01-01') return time;
  return day === '1970-01-02' && time === '00:00:00' ? '24:00:00' : `${ticks} ${unit.toLowerCase()} after midnight`;
}

/** The whole seconds of a time, a datetime or a timestamp. NaN for a leap second, which has no count of its own. */
export function secondsOf(iso: string): number {
  const dated = iso[2] === ':' ? `1970-01-01T${iso}` : iso;
  const whole = dated.includes('.') ? dated.replace(FRACTION, '') : dated;
  const hasZone = whole.endsWith('Z') || (whole.length > 19 && whole.at(-3) === ':');
  return Date.parse(hasZone ? whole : `${whole}Z`) / 1000;
}

/** The fraction must fit the unit. */
export function ticksOf(iso: string, unit: Unit): bigint {
  const ticks = BigInt(secondsOf(iso)) * PER_SECOND[unit];
  const fraction = FRACTION.exec(iso)?.[1];
  return fraction ? ticks + BigInt(fraction.padEnd(9, '0').slice(0, UNIT_DIGITS[unit])) : ticks;
}
