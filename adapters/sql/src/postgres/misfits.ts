// What PostgreSQL rounds or can't hold, beyond the limits of a field.
import { type Column, isPlainObject, parseNumeral, shortestSingle, TextColumn, textOf, type Value } from '@decant/core';
import { rowsBeyondCalendar, rowsWhere } from '../columns/cells.ts';
import type { SqlColumn } from '../contracts.ts';
import { isArray, MICROSECONDS, nativeType } from './types.ts';

const NUMBERS = /\d+(?:\.\d+)?(?:e[+-]?\d+)?/gi;

export function rowsWithNul({ field }: SqlColumn, cells: Column): number[] {
  if (field.type !== 'string') return [];
  const firstNul = cells instanceof TextColumn ? cells.text.bytes.indexOf(0) : 0;
  if (firstNul < 0) return [];
  return rowsWhere(
    cells,
    (value) => (value as string).includes('\0'),
    (_bytes, _start, end) => end <= firstNul,
  );
}

function holdsObject(value: Value): boolean {
  return Array.isArray(value) ? value.some(holdsObject) : isPlainObject(value);
}

/** For a type that the core sees only as text or JSON: whether the server would round a number within it. */
function roundingOf(type: string): ((number: string) => boolean) | undefined {
  const item = nativeType(type.replace(/\[\]$/, ''));
  if (item.isSingle) return (number) => shortestSingle(Number(number)) !== Number(number);
  const hasSeconds = /^(interval|time)\b|^ts(tz)?(multi)?range/.test(type);
  const scale = item.scale ?? (hasSeconds ? Number(/\((\d)\)/.exec(type)?.[1] ?? MICROSECONDS) : undefined);
  if (scale === undefined) return undefined;
  return (number) => {
    const numeral = parseNumeral(number);
    return !!numeral?.digits && numeral.digits.length - numeral.point > scale;
  };
}

export function misfits({ type }: SqlColumn, cells: Column): number[] {
  const { type: held, maxLength = 0 } = nativeType(type);
  if (held === 'timestamp') return rowsBeyondCalendar(cells);
  // They are cut to so many bytes, in silence.
  if (type === 'name' || type === '"char"')
    return rowsWhere(cells, (value) => Buffer.byteLength(textOf(value)) > maxLength);
  const rounds = held === 'string' || held === 'json' ? roundingOf(type) : undefined;
  const wantsZone = /^time(\(\d\))? with time zone$/.test(type);
  const wantsArray = isArray(type);
  if (!rounds && !wantsArray) return [];
  return rowsWhere(cells, (value) => {
    // The server would give a time with no zone its own.
    if (wantsZone && !/\d ?([+-]\d[\d:]*|Z|UTC)$/i.test(textOf(value))) return true;
    // A string is taken as PostgreSQL's own way to write an array.
    if (wantsArray && typeof value !== 'string' && (!Array.isArray(value) || holdsObject(value))) return true;
    return !!rounds && !!textOf(value).match(NUMBERS)?.some(rounds);
  });
}
