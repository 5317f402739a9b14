import type { FieldType } from '../field.ts';

const PARTS = /^(.*?\d\d:\d\d)(:\d\d)?(?:\.(\d*?)0*)?(Z|[+-]\d\d:\d\d)?$/;

/** Digits of a time's fraction of a second, without trailing zeros. */
export function fractionDigitsOf(iso: string): number {
  return PARTS.exec(iso)?.[3]?.length ?? 0;
}

/** Moves an ISO date, datetime or timestamp, keeping its fraction and its offset. */
export function shiftTime(iso: string, seconds: number): string {
  const wallClock = iso.length === 10 ? `${iso}T00:00:00` : iso.slice(0, 19);
  const moved = new Date(Date.parse(`${wallClock}Z`) + seconds * 1000).toISOString().slice(0, -5);
  return iso.length === 10 ? moved.slice(0, -9) : moved + iso.slice(19);
}

/**
 * One spelling for equal times, which also sorts as text: seconds always, no trailing zeros, and instants in UTC,
 * without the `Z`.
 */
export function comparableTime(iso: string, type: FieldType): string {
  const match = type !== 'date' && PARTS.exec(iso);
  if (!match) return iso;
  const [, minutes, seconds = ':00', fraction, zone = 'Z'] = match;
  const local = `${minutes}${seconds}${fraction ? `.${fraction}` : ''}`;
  if (zone === 'Z') return local;
  const offset = (Number(zone.slice(1, 3)) * 60 + Number(zone.slice(4))) * 60;
  return shiftTime(local, zone[0] === '-' ? offset : -offset);
}

const SECONDS_IN = { s: 1, m: 60, h: 3600, d: 86_400 };

/** The seconds in a duration such as `90s`, `15m`, `2h` or `3d`. */
export function secondsIn(duration: string): number | undefined {
  const match = /^(\d{1,6})([smhd])$/.exec(duration);
  return match ? Number(match[1]) * SECONDS_IN[match[2] as keyof typeof SECONDS_IN] : undefined;
}
