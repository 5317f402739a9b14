import type { ByteSource } from '@decant/core';
import type { Look } from '../sheet/number-formats.ts';
import { scanXml, TOKEN, type XmlScanner } from '../xml/scanner.ts';

/** By the name of a style. Cells have types of their own, so only text and instants need telling by their format. */
export type Looks = ReadonlyMap<string | undefined, Look>;

/** Below document-content, body and spreadsheet. */
export const SHEET_DEPTH = 4;

export function opensSheet(xml: XmlScanner): boolean {
  return xml.token === TOKEN.open && xml.depth === SHEET_DEPTH && xml.name === 'table';
}

/** The names of the sheets, and the styles. A format is defined before the styles that use it. */
export async function readOutline(
  parts: readonly (ByteSource | undefined)[],
): Promise<{ names: string[]; looks: Looks }> {
  const names: string[] = [];
  const looks = new Map<string | undefined, Look>();
  let dateFormat: string | undefined;
  for (const part of parts) {
    for await (const xml of part ? scanXml(part) : []) {
      while (xml.next()) {
        if (xml.token === TOKEN.text && dateFormat && xml.text.endsWith('UTC')) looks.set(dateFormat, 'timestamp');
        if (opensSheet(xml)) names.push(xml.attribute('name') ?? `Sheet${names.length + 1}`);
        if (xml.token !== TOKEN.open || xml.depth >= SHEET_DEPTH) continue;
        const name = xml.attribute('name');
        const look = xml.name === 'text-style' ? 'text' : looks.get(xml.attribute('data-style-name'));
        if (name && look) looks.set(name, look);
        dateFormat = xml.name === 'date-style' ? name : undefined;
      }
    }
  }
  return { names, looks };
}
