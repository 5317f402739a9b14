import type { ByteSource } from '@decant/core';
import { openText, readAllBytes } from '@decant/io';
import { exactText, shownText } from './cell-text.ts';
import { childrenNamed, type Element, elementsNamed } from './nodes.ts';
import { MOST_ELEMENTS, parseTree } from './tree.ts';

/** A page is parsed whole, and each element costs some hundreds of bytes. */
export const PAGE_LIMITS = { bytes: 32 * 2 ** 20, elements: MOST_ELEMENTS } as const;
/** The attribute in which a table that Decant wrote keeps its fields. */
export const NOTE = 'data-decant';

const META_CHARSET = /<meta\s[^>]*?charset\s*=\s*["']?\s*([\w:.-]+)/i;
const HEAD_BYTES = 4096;

export interface PageTable {
  readonly element: Element;
  /** Its id, or else its caption, or else its index: the first that no other table has. */
  readonly name: string;
  readonly caption: string | undefined;
}

export interface Page {
  readonly text: string;
  readonly encoding: string;
  readonly byteOrderMark: boolean;
  readonly declaresEncoding: boolean;
  readonly tables: readonly PageTable[];
  /** The text ends inside its last table, or inside one around that. */
  readonly isCutShort: boolean;
}

function captionOf(table: Element): string | undefined {
  const [caption] = childrenNamed(table, 'caption');
  return caption && (NOTE in table.attribs ? exactText(caption) : shownText(caption).replaceAll('\n', ' '));
}

function nameTables(elements: readonly Element[]): PageTable[] {
  const captions = elements.map(captionOf);
  const labels = elements.map(({ attribs }, index) => new Set([attribs.id, captions[index]]));
  const uses = new Map<string | undefined, number>();
  for (const [index, own] of labels.entries()) {
    for (const label of own.add(String(index))) uses.set(label, (uses.get(label) ?? 0) + 1);
  }
  return elements.map((element, index) => ({
    element,
    name: [...labels[index]].find((label) => label && uses.get(label) === 1) ?? String(index),
    caption: captions[index],
  }));
}

function endsInTable(text: string): boolean {
  const markup = text.replace(/<!--.*?(-->|$)|<script\b.*?(<\/script|$)/gis, '');
  let open = 0;
  for (const [, slash, name] of markup.matchAll(/<(\/?)(table|body|html)\b/gi)) {
    if (name.toLowerCase() === 'table') open = Math.max(0, open + (slash ? -1 : 1));
    else if (slash) open = 0;
  }
  return open > 0;
}

export async function parsePage(input: ByteSource, encoding?: string, withOffsets = false): Promise<Page> {
  const bytes = await readAllBytes(input, PAGE_LIMITS.bytes, 'an HTML page');
  // A page whose <meta> can be read as ASCII is not UTF-16, whatever it says. Browsers take it for UTF-8.
  const declared = META_CHARSET.exec(bytes.toString('latin1', 0, HEAD_BYTES))?.[1].replace(/^utf-16.*/i, 'utf-8');
  const source = await openText(input, encoding ?? input.charset ?? declared);
  const text = (await readAllBytes(source, 3 * PAGE_LIMITS.bytes, 'an HTML page')).toString();
  return {
    text,
    encoding: source.encoding,
    byteOrderMark: source.byteOrderMark,
    declaresEncoding: declared !== undefined || source.byteOrderMark,
    tables: nameTables(elementsNamed(parseTree(text, withOffsets), 'table')),
    isCutShort: endsInTable(text),
  };
}

/** Whether a table that is put after this text would be one. */
export function showsTableAfter(text: string): boolean {
  return elementsNamed(parseTree(`${text}<table data-probe></table>`), 'table').some(
    ({ attribs }) => 'data-probe' in attribs,
  );
}

/** The table that goes by a name, an index, an id or a caption. */
export function findTable({ tables }: Page, wanted: string): PageTable | undefined {
  const byLabel = tables.filter(({ element, caption }) => element.attribs.id === wanted || caption === wanted);
  return (
    tables.find(({ name }, index) => name === wanted || String(index) === wanted) ??
    (byLabel.length === 1 ? byLabel[0] : undefined)
  );
}
