// Spreadsheets keep a date as a count of days, whose fraction is the time.

/** What a cell's format says that its number is. */
export type SerialLook = 'date' | 'time' | 'datetime' | 'timestamp' | 'duration';

/** `1900` counts a 29 February 1900 that never was. `1899`, which LibreOffice and Google Sheets use, agrees with it from 1 March on. */
export type Epoch = 1899 | 1900 | 1904;

const DAY_MS = 86_400_000;
/** Shown as a time, a smaller number is hours that were added up; a larger one has a date that the format hides. */
const LONGEST_DURATION_DAYS = 1000;
const LEAP_DAY = 60;
const TWO_DIGITS = Array.from({ length: 60 }, (_, number) => String(number).padStart(2, '0'));
const MOST_DAYS_REMEMBERED = 50_000;
const days = new Map<number, string>();

function serialOf1970(epoch: Epoch): number {
  return epoch === 1904 ? 24_107 : 25_569;
}

function isoDay(since1970: number): string | undefined {
  let iso = days.get(since1970);
  if (iso === undefined) {
    const date = new Date(since1970 * DAY_MS);
    if (!(date.getUTCFullYear() >= 1 && date.getUTCFullYear() <= 9999)) return undefined;
    iso = date.toISOString().slice(0, 10);
    if (days.size >= MOST_DAYS_REMEMBERED) days.clear();
    days.set(since1970, iso);
  }
  return iso;
}

/** `08:30:00`. The hours may pass 24. */
export function clockText(milliseconds: number): string {
  if (milliseconds < 0) return `-${clockText(-milliseconds)}`;
  const seconds = Math.floor(milliseconds / 1000);
  const hours = Math.floor(seconds / 3600);
  const fraction = milliseconds % 1000 === 0 ? '' : String((milliseconds % 1000) / 1000).slice(1);
  return `${TWO_DIGITS[hours] ?? hours}:${TWO_DIGITS[Math.floor(seconds / 60) % 60]}:${TWO_DIGITS[seconds % 60]}${fraction}`;
}

/** ISO text to the millisecond, with any part that the format hides. Nothing if no day has this number. */
export function isoOfSerial(serial: number, look: SerialLook, epoch: Epoch): string | undefined {
  const milliseconds = Math.round(serial * DAY_MS);
  if (!Number.isSafeInteger(milliseconds)) return undefined;
  const day = Math.floor(milliseconds / DAY_MS);
  if (look === 'duration' || (look === 'time' && day < LONGEST_DURATION_DAYS)) return clockText(milliseconds);
  const time = milliseconds - day * DAY_MS;
  if (epoch === 1900 && day === 0 && time > 0) return clockText(time);
  if (epoch === 1900 && (day === 0 || day === LEAP_DAY)) return undefined;
  const date = isoDay(day - serialOf1970(epoch) + (epoch === 1900 && day > 0 && day < LEAP_DAY ? 1 : 0));
  if (date === undefined || (look === 'date' && time === 0)) return date;
  return `${date}T${clockText(time)}${look === 'timestamp' ? 'Z' : ''}`;
}

/** The number for an ISO date or time. Nothing if a cell would round it, or programs would disagree on its day. */
export function serialOfIso(iso: string, epoch: Epoch): number | undefined {
  if (/\.\d{3}0*[1-9]/.test(iso)) return undefined;
  const isTime = iso[2] === ':';
  const hasZone = iso.length === 10 || /Z$|[+-]\d\d:\d\d$/.test(iso);
  const milliseconds = Date.parse(isTime ? `1970-01-01T${iso}Z` : hasZone ? iso : `${iso}Z`);
  if (isTime) return Number.isNaN(milliseconds) ? undefined : milliseconds / DAY_MS;
  const serial = (milliseconds + serialOf1970(epoch) * DAY_MS) / DAY_MS;
  return serial >= (epoch === 1904 ? 0 : LEAP_DAY + 1) && milliseconds < Date.UTC(10_000, 0) ? serial : undefined;
}
