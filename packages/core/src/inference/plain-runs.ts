// Each of these counts cells for as long as they are plain and of its kind, and gives the row that ended the run.
import { NULL_BOUND, type TextColumn } from '../batch/text-column.ts';
import { isPlainBoolean, SHAPE, scanNumber, scanTime, TIME, TIME_TYPES } from '../spelling/plain.ts';
import { DOUBLE_DIGITS } from '../values/decimal.ts';
import type { Evidence, Kind } from './evidence.ts';
import { isNumberCell, SheetText } from './sheet-text.ts';

export function skipNumbers(
  { kinds, numbers }: Evidence,
  column: TextColumn,
  from: number,
  positions: ArrayLike<number>,
): number {
  const { bounds, step, length } = column;
  const { view } = column.text;
  const certain = column.type !== 'untyped';
  const isSheet = column.text instanceof SheetText;
  const longest = numbers.checksDoubles ? DOUBLE_DIGITS : Number.MAX_SAFE_INTEGER;
  let count = 0;
  let row = from;
  for (let at = column.first + from * step; row < length; row++, at += step) {
    const start = bounds[at];
    const end = bounds[at + 1];
    if (start === end) continue;
    const shape = scanNumber(view, start, end);
    if (shape < 0 || shape & SHAPE.exponent || end - start > longest) break;
    numbers.addPlain(shape, positions[row], certain || (isSheet && isNumberCell(column, row)));
    count++;
  }
  kinds.number.count += count;
  return row;
}

export function skipBooleans({ kinds }: Evidence, column: TextColumn, from: number): number {
  const { bounds, step, length } = column;
  const { view } = column.text;
  let count = 0;
  let row = from;
  for (let at = column.first + from * step; row < length; row++, at += step) {
    if (bounds[at] === bounds[at + 1]) continue;
    if (!isPlainBoolean(view, bounds[at], bounds[at + 1])) break;
    count++;
  }
  kinds.boolean.count += count;
  return row;
}

export function skipTimes({ kinds, times }: Evidence, column: TextColumn, from: number, kind: Kind): number {
  const { bounds, step, length } = column;
  const { bytes } = column.text;
  const isUntyped = column.type === 'untyped';
  // In a string, only strict ISO is a date: with a space, the text would change.
  const mask = isUntyped ? TIME.kindMask : TIME.kindMask | TIME.spaced;
  const wanted = (TIME_TYPES as readonly Kind[]).indexOf(kind);
  let widest = 0;
  let count = 0;
  let row = from;
  for (let at = column.first + from * step; row < length; row++, at += step) {
    if (bounds[at] === bounds[at + 1] && (isUntyped || bounds[at] === NULL_BOUND)) continue;
    const shape = scanTime(bytes, bounds[at], bounds[at + 1]);
    if (shape < 0 || (shape & mask) !== wanted) break;
    if (shape > widest) widest = shape;
    count++;
  }
  if (count > 0) times.addPlain(widest);
  kinds[kind].count += count;
  return row;
}
