import type { Element } from '../xml/element.ts';
import { escapeXml } from '../xml/escapes.ts';
import { GENERAL_FORMAT, TEXT_FORMAT } from './columns.ts';

const ORDER = ['numFmts', 'fonts', 'fills', 'borders', 'cellStyleXfs', 'cellXfs'];
const BUILT_IN: Readonly<Record<string, number>> = { [GENERAL_FORMAT]: 0, '0': 1, '0.00': 2, [TEXT_FORMAT]: 49 };
const FIRST_CUSTOM_ID = 164;

/** Adds to a workbook's styles. Those that it has keep their numbers, and one that it has already is used again. */
export class Styles {
  readonly #root: Element;

  constructor(root: Element) {
    this.#root = root;
  }

  get header(): number {
    const fontId = this.#indexOf('fonts', 'font', {}, '<b/><sz val="11"/><name val="Calibri"/><family val="2"/>');
    return this.#cellStyle(BUILT_IN[TEXT_FORMAT], fontId);
  }

  withFormat(code: string): number {
    return this.#cellStyle(BUILT_IN[code] ?? this.#formatId(code), 0);
  }

  #cellStyle(numFmtId: number, fontId: number): number {
    return this.#indexOf('cellXfs', 'xf', {
      numFmtId,
      fontId,
      fillId: 0,
      borderId: 0,
      ...(this.#root.child('cellStyleXfs') && { xfId: 0 }),
      applyNumberFormat: 1,
      applyFont: 1,
    });
  }

  #formatId(formatCode: string): number {
    const formats = this.#root.ensure('numFmts', ORDER).children;
    const known = formats.find((format) => format.get('formatCode') === escapeXml(formatCode));
    if (known) return Number(known.get('numFmtId'));
    // Conditional formats take their ids from the same series.
    const ids = [...String(this.#root).matchAll(/numFmtId=["'](\d+)/g)].map(([, id]) => Number(id));
    const numFmtId = ids.reduce((next, id) => Math.max(next, id + 1), FIRST_CUSTOM_ID);
    this.#indexOf('numFmts', 'numFmt', { numFmtId, formatCode });
    return numFmtId;
  }

  #indexOf(listName: string, name: string, attributes: Record<string, string | number>, inner = ''): number {
    const list = this.#root.ensure(listName, ORDER);
    // The first font and the first cell style are the defaults of the whole workbook.
    if (list.children.length === 0 && name !== 'numFmt') list.add(name);
    const added = list.add(name, inner).set(attributes);
    const markup = String(added);
    const index = list.children.findIndex((child) => String(child) === markup);
    if (list.children[index] !== added) list.remove((child) => child === added);
    list.set({ count: list.children.length });
    return index;
  }
}
