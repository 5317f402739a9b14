import type { SerialLook } from '@decant/core';

/** What a number format says that its cell holds. */
export type Look = 'number' | 'text' | 'boolean' | SerialLook;

/** The formats that have an id and no code in the file: Western, East Asian and Thai. */
const BUILT_IN: readonly [look: Look, ids: readonly number[]][] = [
  ['date', [14, 15, 16, 17, 27, 28, 29, 30, 31, 36, 50, 51, 54, 57, 58, 71, 72, 73, 74, 81]],
  ['time', [18, 19, 20, 21, 32, 33, 45, 47, 75, 76, 78, 80]],
  // Dates in some locales, and times in others.
  ['datetime', [22, 34, 35, 52, 53, 55, 56, 77]],
  ['duration', [46, 79]],
  ['text', [49]],
];

/** LibreOffice's booleans are numbers in this format. */
export const BOOLEAN_FORMAT = '"TRUE";"TRUE";"FALSE"';

function lookOfCode(code: string): Look {
  if (code === BOOLEAN_FORMAT) return 'boolean';
  const unquoted = code.replace(/"[^"]*"|[\\_*]./g, '').split(';')[0];
  if (/\[(h+|m+|s+)\]/i.test(unquoted)) return 'duration';
  const letters = unquoted.replace(/\[[^\]]*\]|General|Standard|Boolean|AM\/PM|A\/P/gi, '');
  if (letters === '@') return 'text';
  const hasTime = /[hs]/i.test(letters);
  // An unquoted unit, as in `0.0 m`, has a place for a digit; in a time, only a fraction of a second has.
  if (/[0#?]/.test(letters.replace(/s[.,]0+/i, 's'))) return 'number';
  const hasDate = /[dy]|mmm/i.test(letters) || (!hasTime && /m/i.test(letters));
  if (hasDate && hasTime) return /UTC$/.test(code.replace(/["\\]/g, '')) ? 'timestamp' : 'datetime';
  return hasDate ? 'date' : hasTime ? 'time' : 'number';
}

export function lookOf(id: number, codes: ReadonlyMap<number, string>): Look {
  const code = codes.get(id);
  if (code) return lookOfCode(code);
  return BUILT_IN.find(([, ids]) => ids.includes(id))?.[0] ?? 'number';
}
