import { CELL_TAG, clockText } from '@decant/core';
import type { Look } from '../sheet/number-formats.ts';
import type { XmlScanner } from '../xml/scanner.ts';
import type { Looks } from './outline.ts';

export interface OdsCell {
  readonly column: number;
  readonly repeats: number;
  /** The rows that it spans. */
  readonly height: number;
  readonly type: string | undefined;
  /** Left out where the paragraphs inside the cell are its value. */
  readonly value: string | undefined;
  readonly tag: number;
  readonly isFormula: boolean;
  readonly isError: boolean;
  /** Its paragraphs. */
  text?: string;
}

const VALUE_ATTRIBUTES = new Map<string | undefined, string>([
  ...['float', 'percentage', 'currency'].map((type) => [type, 'value'] as const),
  ...['date', 'time', 'boolean', 'string'].map((type) => [type, `${type}-value`] as const),
]);
const DURATION = /^(-?)P(?:(\d+)D)?T?(?:(\d+)H)?(?:(\d+)M)?(?:([\d.]+)S)?$/;

export function countIn(xml: XmlScanner, attribute: string): number {
  return Math.max(1, Math.floor(Number(xml.attribute(attribute))) || 1);
}

function clockOf(duration: string): string {
  const [match, sign, days = 0, hours = 0, minutes = 0, seconds = 0] = DURATION.exec(duration) ?? [];
  if (!match) return duration;
  const total = ((Number(days) * 24 + Number(hours)) * 60 + Number(minutes)) * 60 + Number(seconds);
  return clockText(Math.round(total * (sign ? -1000 : 1000)));
}

/** A time at midnight is stored as a bare date. */
function dateOf(iso: string, look: Look | undefined): string {
  if ((look !== 'datetime' && look !== 'timestamp') || /Z$|[+-]\d\d:\d\d$/.test(iso)) return iso;
  return `${iso}${iso.includes('T') ? '' : 'T00:00:00'}${look === 'timestamp' ? 'Z' : ''}`;
}

/** The cell that has just opened. `style` is that of its column, which its own overrides. */
export function cellAt(xml: XmlScanner, column: number, style: string | undefined, looks: Looks): OdsCell {
  const type = xml.attribute('value-type');
  const attribute = VALUE_ATTRIBUTES.get(type);
  let value = attribute && xml.attribute(attribute);
  const isNumber = attribute === 'value' && Number.isFinite(Number(value || Number.NaN));
  const look = isNumber ? undefined : looks.get(xml.attribute('style-name') ?? style);
  const isText = type === 'string' && look === 'text';
  if (value && isNumber && !/^-?[1-9]\d*$/.test(value)) value = String(Number(value));
  else if (value && type === 'date') value = dateOf(value, look);
  else if (value && type === 'time') value = clockOf(value);
  const isFormula = xml.attribute('formula') !== undefined;
  return {
    column,
    repeats: countIn(xml, 'number-columns-repeated'),
    height: countIn(xml, 'number-rows-spanned'),
    type,
    value,
    tag: isNumber ? CELL_TAG.number : isText ? CELL_TAG.text : CELL_TAG.untyped,
    isFormula,
    // LibreOffice says so in a second attribute with the same local name.
    isError: isFormula && /value-type="error"/.test(xml.markup),
  };
}
