import { CELL_TAG, clockText } from '@decant/core';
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

function utcSuffixOf(iso: string): string {
  if (/Z$|[+-]\d\d:\d\d$/.test(iso)) return '';
  return iso.includes('T') ? 'Z' : 'T00:00:00Z';
}

function storedValue(xml: XmlScanner, type: string | undefined): string | undefined {
  if (type === undefined) return undefined;
  const value = xml.attribute(['float', 'percentage', 'currency'].includes(type) ? 'value' : `${type}-value`);
  return value !== undefined && type === 'time' ? clockOf(value) : value;
}

/** The cell that has just opened. `style` is that of its column, which its own overrides. */
export function cellAt(xml: XmlScanner, column: number, style: string | undefined, looks: Looks): OdsCell {
  const type = xml.attribute('value-type');
  const stored = storedValue(xml, type);
  const isNumber = stored !== undefined && stored === xml.attribute('value') && Number.isFinite(Number(stored || 'x'));
  const look = looks.get(xml.attribute('style-name') ?? style);
  const isText = type === 'string' && look === 'text';
  const zone = type === 'date' && look === 'timestamp' && stored ? utcSuffixOf(stored) : '';
  const isFormula = xml.attribute('formula') !== undefined;
  return {
    column,
    repeats: countIn(xml, 'number-columns-repeated'),
    height: countIn(xml, 'number-rows-spanned'),
    type,
    value: isNumber && !/^-?[1-9]\d*$/.test(stored) ? String(Number(stored)) : stored && stored + zone,
    tag: isNumber ? CELL_TAG.number : isText ? CELL_TAG.text : CELL_TAG.untyped,
    isFormula,
    // LibreOffice says so in a second attribute with the same local name.
    isError: isFormula && /value-type="error"/.test(xml.markup),
  };
}
