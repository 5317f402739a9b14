import { type Field, isNumeric, isTemporal } from '../field.ts';
import { comparableTime } from '../values/time.ts';
import { formatTime, patternReader } from './patterns.ts';

/**
 * Makes a function that writes plain text the way a field's existing values are written, for appending to a file.
 * A time that the field's pattern would cut stays ISO. Gives nothing where plain text already matches.
 */
export function respellerFor({ type, spelling }: Field): ((plain: string) => string) | undefined {
  if (isNumeric(type) && spelling?.decimalMark === ',') return (plain) => plain.replace('.', ',');
  const pattern = spelling?.pattern;
  if (!isTemporal(type) || !pattern) return undefined;
  const read = patternReader(pattern);
  return (plain) => {
    const spelt = formatTime(plain, pattern);
    return comparableTime(read(spelt) ?? '', type) === comparableTime(plain, type) ? spelt : plain;
  };
}
