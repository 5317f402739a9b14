// Figures as people read them, for the terminal and the page alike.
import { textOf, type Value } from '@decant/core';

const SIGNIFICANT_DIGITS = 6;

export function estimated(text: string, isExact: boolean | undefined): string {
  return isExact === false ? `≈${text}` : text;
}

/** A computed figure, such as a mean. The data's own values are never rounded. */
export function rounded(value: Value | undefined): string {
  if (value === null || value === undefined) return '';
  if (typeof value !== 'number') return textOf(value);
  return String(
    Math.abs(value) >= 10 ** SIGNIFICANT_DIGITS ? Math.round(value) : Number(value.toPrecision(SIGNIFICANT_DIGITS)),
  );
}

/** A value among others: null is blank, and text whose edges can't be seen gets quotes. */
export function shown(value: Value | undefined): string {
  if (value === null || value === undefined) return '';
  const text = textOf(value);
  return text === '' || text !== text.trim() ? `"${text}"` : text;
}
