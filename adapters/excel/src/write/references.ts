import type { ByteSource } from '@decant/core';
import type { Workbook, Worksheet } from '../xlsx/workbook.ts';
import { keyOf, scanXml, TOKEN } from '../xml/scanner.ts';
import { required } from './package-edit.ts';

const TEXT = keyOf('t');

/** Whether a formula, in any markup, names the sheet. */
export function mentions(text: string, tab: string): boolean {
  const name = tab.toLowerCase();
  const formula = text.toLowerCase();
  if (formula.includes(`'${name.replaceAll("'", "''")}'!`)) return true;
  return formula
    .split(`${name}!`)
    .slice(0, -1)
    .some((before) => !/[\p{L}\d_.]$/u.test(before));
}

async function refersTo(part: ByteSource, tab: string): Promise<boolean> {
  let isCellText = false;
  for await (const xml of scanXml(part)) {
    while (xml.next()) {
      if (xml.token !== TOKEN.text) isCellText = xml.token === TOKEN.open && xml.key === TEXT;
      else if (!isCellText && mentions(xml.text, tab)) return true;
      // The source of a pivot table.
      if (xml.token === TOKEN.open && xml.attribute('sheet') === tab) return true;
    }
  }
  return false;
}

/** Whether another sheet, a chart or a pivot table draws on a sheet. */
export async function isReferredTo({ parts, path }: Workbook, sheet: Worksheet): Promise<boolean> {
  for (const name of parts.zip.names) {
    const isCandidate =
      name.endsWith('.xml') && !name.startsWith('docProps/') && name !== path && name !== sheet.link?.path;
    if (isCandidate && (await refersTo(required(parts, name), sheet.tab))) return true;
  }
  return false;
}
