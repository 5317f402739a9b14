import type { ByteSource } from '@decant/core';
import type { Look } from '../sheet/number-formats.ts';
import { scanXml, TOKEN, type XmlScanner } from '../xml/scanner.ts';

/** By the name of a style. Cells have types of their own, so only text and kinds of date need telling by their format. */
export type Looks = ReadonlyMap<string | undefined, Look>;

/** A sheet, and the offsets between which its element lies. */
export interface SheetPlace {
  readonly name: string;
  readonly start: number;
  readonly end: number;
}

/** Below document-content, body and spreadsheet. */
const SHEET_DEPTH = 4;

/** The sheets and the styles of a document. A format is defined before the styles that use it. */
export class Outline {
  readonly sheets: SheetPlace[] = [];
  readonly looks = new Map<string | undefined, Look>();
  #sheet: Omit<SheetPlace, 'end'> | undefined;
  #dateFormat: string | undefined;

  async read(part: ByteSource | undefined): Promise<void> {
    for await (const xml of part ? scanXml(part) : []) {
      while (xml.next()) {
        if (!this.#sheet) this.#takeOutsideSheet(xml);
        else if (xml.depth < SHEET_DEPTH) {
          this.sheets.push({ ...this.#sheet, end: xml.offset + xml.end });
          this.#sheet = undefined;
        }
      }
    }
  }

  #takeOutsideSheet(xml: XmlScanner): void {
    const { looks } = this;
    const dateFormat = this.#dateFormat;
    if (xml.token === TOKEN.text && dateFormat && xml.text.endsWith('UTC')) looks.set(dateFormat, 'timestamp');
    if (xml.token !== TOKEN.open) return;
    const name = xml.attribute('name');
    if (xml.depth < SHEET_DEPTH) {
      const look = xml.isNamed('text-style') ? 'text' : looks.get(xml.attribute('data-style-name'));
      if (name && look) looks.set(name, look);
      this.#dateFormat = xml.isNamed('date-style') ? name : undefined;
    } else if (xml.depth === SHEET_DEPTH && xml.isNamed('table')) {
      this.#sheet = { name: name ?? `Sheet${this.sheets.length + 1}`, start: xml.offset + xml.start };
    } else if (dateFormat && xml.isNamed('hours')) looks.set(dateFormat, 'datetime');
  }
}
