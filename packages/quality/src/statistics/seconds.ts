// Reads plain dates and times as seconds since 1970, or since midnight, straight from their bytes.
const ZERO = 0x30;
const COLON = 0x3a;
const POINT = 0x2e;
const MINUS = 0x2d;
export const SECONDS_IN_DAY = 86_400;

/** The fraction of a second of the time that was last read. */
export const fraction = new Float64Array(1);

function pair(bytes: Uint8Array, at: number): number {
  return (bytes[at] - ZERO) * 10 + bytes[at + 1] - ZERO;
}

function daysSince1970(year: number, month: number, day: number): number {
  // Counted from March, a year ends with its leap day.
  const years = month > 2 ? year : year - 1;
  const leapDays = (years >> 2) - ((years / 100) | 0) + ((years / 400) | 0);
  return years * 365 + leapDays + (((153 * (month > 2 ? month - 3 : month + 9) + 2) / 5) | 0) + day - 719_469;
}

/** Whole seconds. It sets `fraction` too. */
export function readSeconds(bytes: Uint8Array, start: number, end: number): number {
  let seconds = 0;
  let at = start;
  fraction[0] = 0;
  if (bytes[start + 2] !== COLON) {
    const year = pair(bytes, at) * 100 + pair(bytes, at + 2);
    seconds = daysSince1970(year, pair(bytes, at + 5), pair(bytes, at + 8)) * SECONDS_IN_DAY;
    at += 11;
    if (at > end) return seconds;
  }
  seconds += pair(bytes, at) * 3600 + pair(bytes, at + 3) * 60 + pair(bytes, at + 6);
  at += 8;
  if (at < end && bytes[at] === POINT) {
    let digits = 0;
    let unit = 1;
    for (at++; at < end && (bytes[at] - ZERO) >>> 0 <= 9; at++, unit *= 10) digits = digits * 10 + bytes[at] - ZERO;
    fraction[0] = digits / unit;
  }
  if (end - at < 6) return seconds;
  const offset = pair(bytes, at + 1) * 3600 + pair(bytes, at + 4) * 60;
  return bytes[at] === MINUS ? seconds + offset : seconds - offset;
}
