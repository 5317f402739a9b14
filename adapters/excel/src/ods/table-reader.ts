import { LIMITS, rowTooLong } from '@decant/core';
import { SHEET_LIMITS } from '../sheet/limits.ts';
import { outsideSheet, type Recording } from '../sheet/recording.ts';
import { TOKEN, type XmlScanner } from '../xml/scanner.ts';
import { cellAt, countIn, type OdsCell } from './cell.ts';
import type { Looks } from './outline.ts';

const CHARACTERS: Readonly<Record<string, string>> = { s: ' ', tab: '\t', 'line-break': '\n' };

/** Takes the tokens inside one table of an OpenDocument spreadsheet. */
export class TableReader {
  readonly #recording: Recording;
  readonly #looks: Looks;
  readonly #columnStyles: (string | undefined)[] = [];
  #cells: OdsCell[] = [];
  #cell: OdsCell | undefined;
  #row = 1;
  #rowRepeats = 1;
  #column = 0;
  #cellDepth = 0;
  #isInParagraph = false;
  /** The depth of an element whose content is no value: a comment, a drawing, a cell that a merge hides, or how a number is shown. */
  #skippedDepth = 0;

  constructor(recording: Recording, looks: Looks) {
    this.#recording = recording;
    this.#looks = looks;
  }

  take(xml: XmlScanner): void {
    if (this.#skippedDepth > 0) {
      if (xml.depth < this.#skippedDepth) this.#skippedDepth = 0;
    } else if (this.#cell) this.#takeInCell(xml, this.#cell);
    else if (xml.token === TOKEN.open) this.#open(xml);
    else if (xml.token === TOKEN.close && xml.isNamed('table-row')) this.#closeRow();
  }

  #open(xml: XmlScanner): void {
    if (xml.isNamed('table-cell')) {
      this.#cell = cellAt(xml, this.#column, this.#columnStyles[this.#column], this.#looks);
      this.#cellDepth = xml.depth;
      this.#column += this.#cell.repeats;
    } else if (xml.isNamed('table-row')) {
      this.#rowRepeats = countIn(xml, 'number-rows-repeated');
      this.#column = 0;
    } else if (xml.isNamed('table-column')) {
      const count = Math.min(countIn(xml, 'number-columns-repeated'), SHEET_LIMITS.columns - this.#columnStyles.length);
      this.#columnStyles.push(...new Array<string | undefined>(count).fill(xml.attribute('default-cell-style-name')));
    } else if (xml.isNamed('covered-table-cell')) {
      this.#column += countIn(xml, 'number-columns-repeated');
      this.#skippedDepth = xml.depth;
    } else if (xml.isNamed('shapes')) this.#skippedDepth = xml.depth;
  }

  #takeInCell(xml: XmlScanner, cell: OdsCell): void {
    if (xml.token === TOKEN.text) {
      if (this.#isInParagraph) this.#append(cell, xml.text, 1);
    } else if (xml.token === TOKEN.close) {
      if (xml.depth === this.#cellDepth) this.#isInParagraph = false;
      if (xml.depth >= this.#cellDepth) return;
      if (cell.value !== undefined || cell.text !== undefined || cell.isFormula) this.#cells.push(cell);
      if (this.#cells.length > SHEET_LIMITS.columns) throw outsideSheet();
      this.#cell = undefined;
    } else if (this.#isInParagraph && !xml.isNamed('annotation') && !xml.isNamed('ruby-text')) {
      if (Object.hasOwn(CHARACTERS, xml.name)) this.#append(cell, CHARACTERS[xml.name], countIn(xml, 'c'));
    } else if ((cell.value === undefined || cell.isError) && (xml.isNamed('p') || xml.isNamed('h'))) {
      cell.text = cell.text === undefined ? '' : `${cell.text}\n`;
      this.#isInParagraph = true;
    } else this.#skippedDepth = xml.depth;
  }

  #append(cell: OdsCell, text: string, times: number): void {
    if ((cell.text?.length ?? 0) + text.length * times > LIMITS.rowBytes) throw rowTooLong({ row: this.#row });
    cell.text += text.repeat(times);
  }

  #closeRow(): void {
    const end = this.#row + this.#rowRepeats;
    this.#recording.expect(this.#rowRepeats * this.#cells.reduce((count, { repeats }) => count + repeats, 0));
    for (let row = this.#row; row < end && this.#cells.length > 0; row++) {
      for (const cell of this.#cells) {
        for (let offset = 0; offset < cell.repeats; offset++) this.#record(cell, row, cell.column + offset);
      }
    }
    this.#row = end;
    this.#cells = [];
  }

  #record({ type, value, text, tag, height, isFormula, isError }: OdsCell, row: number, column: number): void {
    const recording = this.#recording;
    const content = value ?? text ?? '';
    if (isError) recording.note('ERROR_CELLS', row, column, text);
    else if (content !== '' || (type === 'string' && !isFormula)) recording.add(row, column, tag, content);
    else if (isFormula && type === undefined && text === undefined)
      recording.note('FORMULAS_NOT_CALCULATED', row, column);
    if (height > 1) recording.addMerge({ top: row, left: column, bottom: row + height - 1, right: column });
  }
}
