import type { ByteSource } from '@decant/core';
import { cannotAppend, openText } from '@decant/io';
import { rowNumber } from '../xlsx/cell-reader.ts';
import { Element, readElement } from '../xml/element.ts';
import { keyOf, TOKEN, type XmlScanner } from '../xml/scanner.ts';

const [ROW, FORMULA, VALUE] = ['row', 'f', 'v'].map(keyOf);

/** Everything in a sheet but its rows, such as its charts and print settings, and the rows that stay. */
export interface SheetFrame {
  readonly root: Element;
  keptRows(): AsyncIterable<Buffer> | Iterable<Buffer>;
}

export function newFrame(namespace: string): SheetFrame {
  return { root: new Element('worksheet', '').set({ xmlns: namespace }), keptRows: () => [] };
}

/** The rows up to `lastRow` stay. If any do, those that follow may hold nothing but formatting. */
export async function readFrame(part: ByteSource, lastRow: number): Promise<SheetFrame> {
  let [isInRows, row, start, end] = [false, 0, 0, 0];
  const skipRows = (xml: XmlScanner): boolean => {
    if (!isInRows || xml.depth < 2) {
      isInRows = xml.token === TOKEN.open && xml.depth === 2 && xml.name === 'sheetData';
      if (isInRows) start = end = xml.offset + xml.end;
      return false;
    }
    if (xml.token === TOKEN.open && xml.key === ROW) row = rowNumber(xml, row);
    if (row <= lastRow) end = xml.offset + xml.end;
    else if (lastRow > 0 && xml.token === TOKEN.open && (xml.key === FORMULA || xml.key === VALUE)) {
      throw cannotAppend(`row ${row}, below the table, has a formula or an error in it`);
    }
    return true;
  };
  const root = await readElement(part, skipRows);
  const text = await openText(part);
  if (lastRow > 0 && text.encoding !== 'utf-8') throw cannotAppend('the sheet is not stored as UTF-8');
  return { root, keptRows: () => (lastRow > 0 ? text.chunks(start, end) : []) };
}
