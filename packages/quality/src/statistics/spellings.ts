import { MISSING_MARKERS } from '@decant/core';
import type { ValueTable } from '../sketches/value-table.ts';
import type { TextSummary } from './summary.ts';

const MARKERS = new Set(
  [...MISSING_MARKERS, 'unknown', 'undefined', 'nan', 'tbd', 'missing'].map((text) => text.toLowerCase()),
);
const LONGEST_MARKER = 11;
const SHOWN_GROUPS = 5;

function caseVariantsIn(texts: readonly string[]): string[][] {
  const firstByLower = new Map<string, string>();
  const groups = new Map<string, string[]>();
  const join = (lower: string, text: string): boolean => {
    const first = firstByLower.get(lower);
    if (first === undefined) return false;
    const group = groups.get(lower) ?? [first];
    groups.set(lower, group);
    group.push(text);
    return true;
  };
  for (const text of texts) {
    const lower = text.toLowerCase();
    if (lower !== text && !join(lower, text)) firstByLower.set(lower, text);
  }
  if (firstByLower.size > 0) for (const text of texts) join(text, text);
  const variants = [...groups].sort(([a], [b]) => (a < b ? -1 : 1));
  return variants.slice(0, SHOWN_GROUPS).map(([, group]) => group.sort());
}

function isAllDigits(bytes: Uint8Array, start: number, end: number): boolean {
  for (let at = start; at < end; at++) if ((bytes[at] - 0x30) >>> 0 > 9) return false;
  return start < end;
}

/** The placeholders among the counted texts, and those that differ only by case. */
export function spellingsIn(table: ValueTable, tag: number): Pick<TextSummary, 'markers' | 'caseVariants'> {
  const { text, size } = table;
  const texts: string[] = [];
  const markers: { value: string; count: number }[] = [];
  for (let entry = 0; entry < size; entry++) {
    const start = table.startOf(entry);
    const end = table.endOf(entry);
    if (table.tagOf(entry) !== tag || table.isCut(entry) || isAllDigits(text.bytes, start, end)) continue;
    const value = text.slice(start, end);
    texts.push(value);
    if (value.length <= LONGEST_MARKER && MARKERS.has(value.trim().toLowerCase()))
      markers.push({ value, count: table.countOf(entry) });
  }
  return { markers: markers.sort((a, b) => (a.value < b.value ? -1 : 1)), caseVariants: caseVariantsIn(texts) };
}
