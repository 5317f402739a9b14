// Sheets counts days from 1899-12-30, with the time of day as the fraction and no leap day in 1900.
const EPOCH = Date.UTC(1899, 11, 30);
const DAY = 86_400_000;

/** The serial of an ISO date, time or datetime with no zone. */
export function serialOf(iso: string): number {
  const datetime = iso[2] === ':' ? `1899-12-30T${iso}` : iso.length === 10 ? `${iso}T00:00:00` : iso;
  return (Date.parse(`${datetime}Z`) - EPOCH) / DAY;
}

/** To the millisecond, which is as fine as Sheets goes. Nothing outside the years 1 to 9999. */
export function datetimeOf(serial: number): string | undefined {
  const time = new Date(EPOCH + Math.round(serial * DAY));
  const year = time.getUTCFullYear();
  return year >= 1 && year <= 9999 ? time.toISOString().replace(/\.?0{0,3}Z$/, '') : undefined;
}

/** A time of day, or a duration such as `36:00:00`. */
export function clockOf(serial: number): string {
  const milliseconds = Math.round(Math.abs(serial) * DAY);
  const hours = String(Math.floor(milliseconds / 3_600_000)).padStart(2, '0');
  return `${serial < 0 ? '-' : ''}${hours}${datetimeOf((milliseconds % DAY) / DAY)?.slice(13)}`;
}
