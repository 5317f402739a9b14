import {
  type ByteSource,
  ByteWriter,
  CELL_TAG,
  type Epoch,
  quote,
  readShortNumber,
  SHAPE,
  scanNumber,
  throwIfAborted,
} from '@decant/core';
import { damaged } from '../refusals.ts';
import { columnAt, columnLetters, parseBlock } from '../sheet/address.ts';
import type { Look } from '../sheet/number-formats.ts';
import type { Recording } from '../sheet/recording.ts';
import { keyOf, scanXml, TOKEN, type XmlScanner } from '../xml/scanner.ts';
import { appendText, RichText, type SharedStrings } from './strings.ts';

/** What the cells of every sheet refer to. */
export interface Lookups {
  readonly strings: SharedStrings;
  /** By the index of a cell's style. */
  readonly looks: readonly Look[];
  readonly epoch: Epoch;
}

const [ROW, CELL, VALUE, FORMULA, INLINE, REFERENCE, STYLE, TYPE] = ['row', 'c', 'v', 'f', 'is', 'r', 's', 't'].map(
  keyOf,
);
/** Types by their first letter, but for `str`, which goes by its second. */
const [NUMBER, SHARED, RESULT, INLINE_STRING, BOOLEAN, ERROR, DATE, ZERO] = Buffer.from('nstibed0');
const LONGEST_SURE_NUMBER = 15;

function integerAt(bytes: Buffer, start: number): number {
  let number = 0;
  for (let at = start; bytes[at] >= ZERO && bytes[at] <= ZERO + 9; at++) number = number * 10 + bytes[at] - ZERO;
  return number;
}

/** The number of a row that has just opened. One without a number follows the row before it. */
export function rowNumber(xml: XmlScanner, previous: number): number {
  const at = xml.valueAt(REFERENCE);
  return at < 0 ? previous + 1 : integerAt(xml.bytes, at);
}

class CellReader {
  readonly #recording: Recording;
  readonly #lookups: Lookups;
  readonly #enoughRows: number;
  readonly #value = new ByteWriter();
  readonly #richText = new RichText();
  #row = 0;
  #column = -1;
  #type = NUMBER;
  #look: Look = 'number';
  #isInRow = false;
  #isInValue = false;
  #isInline = false;
  #hasInline = false;
  #hasFormula = false;

  constructor(recording: Recording, lookups: Lookups, enoughRows: number) {
    this.#recording = recording;
    this.#lookups = lookups;
    this.#enoughRows = enoughRows;
  }

  read(xml: XmlScanner): void {
    while (xml.next()) {
      const { token, key } = xml;
      const isOpen = token === TOKEN.open;
      if (!this.#isInRow) {
        if (isOpen) this.#openOutsideRow(xml);
      } else if (token === TOKEN.text && this.#isInValue) appendText(this.#value, xml);
      else if (token === TOKEN.text || (this.#isInline && key !== INLINE)) this.#richText.take(xml, this.#value);
      else if (key === CELL && isOpen) this.#openCell(xml);
      else if (key === CELL) this.#closeCell();
      else if (key === VALUE) this.#isInValue = isOpen && !this.#hasInline;
      else if (key === FORMULA) this.#hasFormula = true;
      else if (key === ROW) this.#isInRow = false;
      else if (key === INLINE) {
        this.#isInline = isOpen;
        this.#hasInline = true;
        if (isOpen) this.#value.length = 0;
      }
    }
  }

  #openOutsideRow(xml: XmlScanner): void {
    // The anchors of controls have elements called row too, deeper down.
    if (xml.depth !== 3) return;
    if (xml.key === ROW) {
      this.#row = rowNumber(xml, this.#row);
      this.#column = -1;
      this.#isInRow = this.#recording.rowCount < this.#enoughRows;
      if (!this.#isInRow) xml.leaveParent('sheetData');
    } else if (xml.name === 'mergeCell') {
      const block = parseBlock(xml.attribute('ref') ?? '');
      if (block) this.#recording.addMerge(block);
    }
  }

  #openCell(xml: XmlScanner): void {
    const { bytes } = xml;
    const reference = xml.valueAt(REFERENCE);
    const style = xml.valueAt(STYLE);
    const type = xml.valueAt(TYPE);
    this.#column = reference < 0 ? this.#column + 1 : columnAt(bytes, reference);
    this.#look = this.#lookups.looks[style < 0 ? 0 : integerAt(bytes, style)] ?? 'number';
    this.#type = type < 0 ? NUMBER : bytes[type + 1] === RESULT ? RESULT : bytes[type];
    this.#value.length = 0;
    this.#hasInline = false;
    this.#hasFormula = false;
  }

  #closeCell(): void {
    const recording = this.#recording;
    const type = this.#type;
    const row = this.#row;
    const column = this.#column;
    const { bytes, length } = this.#value;
    const textTag = this.#look === 'text' ? CELL_TAG.text : CELL_TAG.untyped;
    if (length === 0 && !this.#hasInline) {
      if (this.#hasFormula && type !== RESULT) recording.note('FORMULAS_NOT_CALCULATED', row, column);
    } else if (this.#hasInline || type === RESULT || type === INLINE_STRING) {
      recording.addBytes(row, column, textTag, bytes, 0, length);
    } else if (type === SHARED) {
      const { strings } = this.#lookups;
      const index = this.#number();
      if (strings.bounds[index + 1] === undefined || index < 0) throw this.#damaged('a string that the file lacks');
      recording.addBytes(row, column, textTag, strings.bytes, strings.bounds[index], strings.bounds[index + 1]);
    } else if (type === BOOLEAN) recording.add(row, column, CELL_TAG.untyped, String(this.#isTrue()));
    else if (type === ERROR) recording.note('ERROR_CELLS', row, column, this.#text());
    else if (type === DATE) recording.add(row, column, CELL_TAG.untyped, this.#iso());
    else this.#addNumber();
  }

  #addNumber(): void {
    const { bytes, view, length } = this.#value;
    const shape = this.#look === 'number' || this.#look === 'text' ? scanNumber(view, 0, length) : -1;
    const isWhole = (shape & ~SHAPE.negative) <= SHAPE.wholeMask;
    const isShortest = length <= LONGEST_SURE_NUMBER && !(shape & SHAPE.exponent) && bytes[length - 1] !== ZERO;
    // Other numbers are doubles with digits to spare: Excel saves 5.1 as 5.0999999999999996.
    if (shape >= 0 && (isWhole || isShortest)) {
      this.#recording.addBytes(this.#row, this.#column, CELL_TAG.number, bytes, 0, length);
      return;
    }
    const number = this.#number();
    if (Number.isFinite(number))
      this.#recording.addNumber(this.#row, this.#column, number, this.#look, this.#lookups.epoch);
    else if (this.#text() !== '') this.#recording.add(this.#row, this.#column, CELL_TAG.untyped, this.#text());
  }

  #text(): string {
    return this.#value.bytes.toString('utf8', 0, this.#value.length).trim();
  }

  #number(): number {
    const { bytes, view, length } = this.#value;
    const short = scanNumber(view, 0, length) < 0 ? Number.NaN : readShortNumber(bytes, 0, length);
    return Number.isNaN(short) ? Number(this.#text() || Number.NaN) : short;
  }

  #isTrue(): boolean {
    if (this.#value.length === 1) return this.#value.bytes[0] !== ZERO;
    return !/^(0|false)$/i.test(this.#text());
  }

  /** Some writers give every date a time, and every time a zone that the sheet doesn't have. */
  #iso(): string {
    const iso = this.#look === 'timestamp' ? this.#text() : this.#text().replace(/^T|Z$/g, '');
    if (this.#look === 'time') return iso.replace(/^1899-12-3[01]T/, '');
    return this.#look === 'date' ? iso.replace(/T00:00(:00(\.0+)?)?$/, '') : iso;
  }

  #damaged(what: string): Error {
    return damaged(`cell ${columnLetters(this.#column)}${this.#row} refers to ${what} (${quote(this.#text())})`);
  }
}

export async function recordCells(
  part: ByteSource,
  lookups: Lookups,
  recording: Recording,
  enoughRows: number,
  signal?: AbortSignal,
): Promise<void> {
  const reader = new CellReader(recording, lookups, enoughRows);
  for await (const xml of scanXml(part)) {
    throwIfAborted(signal);
    reader.read(xml);
  }
}
