// Parquet counts days since 1970, and ticks of 10^-digits seconds since 1970 or since midnight.
// The arithmetic starts each year on 1 March, which puts the leap day last.

export const UNIT_DIGITS = { MILLIS: 3, MICROS: 6, NANOS: 9 } as const;
export type Unit = keyof typeof UNIT_DIGITS;

export const DAY_SECONDS = 86_400;
const DAYS_IN_400_YEARS = 146_097;
const DAYS_BEFORE_1970 = 719_468;

function daysBeforeYear(year: number): number {
  return year * 365 + (year >> 2) - ((year / 100) | 0) + ((year / 400) | 0);
}

function daysBeforeMonth(sinceMarch: number): number {
  return ((153 * sinceMarch + 2) / 5) | 0;
}

export function daysOfDate(year: number, month: number, day: number): number {
  const days =
    month > 2
      ? daysBeforeYear(year) + daysBeforeMonth(month - 3)
      : daysBeforeYear(year - 1) + daysBeforeMonth(month + 9);
  return days + day - 1 - DAYS_BEFORE_1970;
}

/** The days that a date can stand for. */
export const FIRST_DAY = daysOfDate(1, 1, 1);
export const LAST_DAY = daysOfDate(9999, 12, 31);

/** The date as the number YYYYMMDD. */
export function dateOfDays(days: number): number {
  const since = days + DAYS_BEFORE_1970;
  let year = (((since + 2) * 400) / DAYS_IN_400_YEARS) | 0;
  if (daysBeforeYear(year) > since) year--;
  const dayOfYear = since - daysBeforeYear(year);
  const sinceMarch = ((5 * dayOfYear + 2) / 153) | 0;
  const day = dayOfYear - daysBeforeMonth(sinceMarch) + 1;
  return sinceMarch < 10
    ? year * 10_000 + (sinceMarch + 3) * 100 + day
    : (year + 1) * 10_000 + (sinceMarch - 9) * 100 + day;
}
