import type { ByteSource } from '@decant/core';
import type { Workbook, Worksheet } from '../xlsx/workbook.ts';
import { keyOf, scanXml, TOKEN } from '../xml/scanner.ts';
import { required } from './package-edit.ts';

/** A cell's text and its value, which are no formulas. */
const [TEXT, VALUE] = ['t', 'v'].map(keyOf);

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

async function tabsNamedIn(part: ByteSource, tabs: readonly string[]): Promise<Set<string>> {
  const named = new Set<string>();
  let isCellContent = false;
  for await (const xml of scanXml(part)) {
    while (xml.next()) {
      const isOpen = xml.token === TOKEN.open;
      // The source of a pivot table.
      const source = isOpen && xml.attribute('sheet');
      if (source) named.add(source);
      if (xml.token !== TOKEN.text) isCellContent = isOpen && (xml.key === TEXT || xml.key === VALUE);
      const text = xml.token === TOKEN.text && !isCellContent ? xml.text : '';
      if (text.includes('!')) for (const tab of tabs) if (!named.has(tab) && mentions(text, tab)) named.add(tab);
    }
  }
  return named;
}

/** What draws on the sheets of a workbook. A part is read once, however many sheets are asked about. */
export class References {
  readonly #workbook: Workbook;
  readonly #tabsByPart = new Map<string, Set<string>>();

  constructor(workbook: Workbook) {
    this.#workbook = workbook;
  }

  /** Whether another sheet, a chart or a pivot table draws on a sheet. */
  async reach({ tab, link }: Worksheet): Promise<boolean> {
    const { parts, path, sheets } = this.#workbook;
    const tabs = sheets.map((sheet) => sheet.tab);
    for (const name of parts.zip.names) {
      if (!name.endsWith('.xml') || name.startsWith('docProps/') || name === path || name === link?.path) continue;
      const named = this.#tabsByPart.get(name) ?? (await tabsNamedIn(required(parts, name), tabs));
      this.#tabsByPart.set(name, named);
      if (named.has(tab)) return true;
    }
    return false;
  }
}
