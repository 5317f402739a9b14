import {
  type ByteSink,
  type ByteSource,
  type Editor,
  type Field,
  noteOfFields,
  plainFields,
  RunError,
  Spool,
  type Stage,
  type WriteRequest,
} from '@decant/core';
import { cannotAppend } from '@decant/io';
import { cutShort } from './catalog.ts';
import { attributes, emptyPage, escaped, headOf, inAscii, rowsOf, unwritableCells } from './markup.ts';
import { childrenNamed, type Element, elementsNamed } from './nodes.ts';
import { findTable, NOTE, PAGE_LIMITS, type Page, parsePage, showsTableAfter } from './page.ts';
import { writtenFields } from './written-table.ts';

/** New rows, with markup around them, in place of a stretch of the page's text. */
interface Splice {
  readonly start: number;
  readonly end: number;
  readonly before: string;
  readonly after: string;
  readonly rows?: Spool;
}

function refusal(reason: string): RunError {
  return new RunError('UNSUPPORTED', `The page can't be changed safely: ${reason}.`, { hint: 'Write to a new file.' });
}

/** Where a table lies in the text, if cutting that out would take nothing else with it. */
function extentOf(table: Element): Pick<Splice, 'start' | 'end'> {
  const location = table.sourceCodeLocation;
  if (!location?.endTag) throw refusal('the table has no end tag');
  if (elementsNamed(table.children, 'table').length > 0) throw refusal('the table has other tables inside it');
  if (elementsNamed(table.children, 'script').length > 0) throw refusal('the table has a script inside it');
  // The parser moves content that is in no cell to just before the table, though its text lies within.
  if ((table.prev?.sourceCodeLocation?.endOffset ?? 0) > location.startOffset) {
    throw refusal('the table has content outside its cells');
  }
  return { start: location.startOffset, end: location.endOffset };
}

/** Changes tables by splicing the page's text, so that every other byte stays as it is. */
export class PageEditor implements Editor {
  readonly #output: ByteSink;
  readonly #page: Page | undefined;
  readonly #splices: Splice[] = [];
  #text: string | undefined;
  #written = { bytes: 0, elements: 0 };

  private constructor(output: ByteSink, page: Page | undefined) {
    this.#output = output;
    this.#page = page;
    this.#text = page?.text;
  }

  static async open(output: ByteSink, existing?: ByteSource): Promise<PageEditor> {
    const page = existing && (await parsePage(existing, undefined, true));
    if (page && page.encoding !== 'utf-8') throw refusal(`it is in ${page.encoding}, and only UTF-8 is written`);
    if (page?.isCutShort) throw cutShort();
    return new PageEditor(output, page);
  }

  async stage(request: WriteRequest & { readonly dataset: string }): Promise<Stage> {
    const table = this.#page && findTable(this.#page, request.dataset)?.element;
    const isAppending = table !== undefined && request.mode === 'append';
    const fields = isAppending ? await writtenFields(table) : plainFields(request.fields);
    if (!fields) throw cannotAppend('Decant did not write the table, or its columns have changed since');
    const rows = new Spool();
    if (isAppending) this.#splices.push({ ...this.#endOfRows(table), rows });
    else this.#splices.push({ ...this.#wholeTable(request.dataset, fields, table), rows });
    return {
      fields,
      check: unwritableCells,
      write: async (batch) => {
        const bytes = this.#encoded(rowsOf(batch));
        rows.add(bytes);
        this.#written.bytes += bytes.length;
        this.#written.elements += batch.length * (fields.length + 1);
        if (this.#written.bytes <= PAGE_LIMITS.bytes && this.#written.elements <= PAGE_LIMITS.elements) return;
        const message = 'The page is too large for Decant to read back, and a browser may struggle with it.';
        request.notify({ code: 'TOO_LARGE_TO_READ', message });
      },
    };
  }

  async remove(dataset: string): Promise<void> {
    const table = this.#page && findTable(this.#page, dataset);
    if (table) this.#splices.push({ ...extentOf(table.element), before: '', after: '' });
  }

  async finish(): Promise<void> {
    const text = this.#text ?? '';
    let copied = 0;
    if (this.#page?.byteOrderMark) await this.#output.write(Buffer.from('\ufeff'));
    for (const { start, end, before, after, rows } of this.#splices.toSorted((a, b) => a.start - b.start)) {
      if (start < copied) throw refusal('one table is written twice, or together with the table around it');
      await this.#output.write(Buffer.concat([Buffer.from(text.slice(copied, start)), this.#encoded(before)]));
      const next = rows?.reader();
      for (let bytes = next?.(); bytes; bytes = next?.()) await this.#output.write(bytes);
      await this.#output.write(this.#encoded(after));
      copied = end;
    }
    await this.#output.write(Buffer.from(text.slice(copied)));
  }

  async close(): Promise<void> {
    for (const { rows } of this.#splices) rows?.close();
  }

  #encoded(html: string): Buffer {
    return Buffer.from(this.#page?.declaresEncoding === false ? inAscii(html) : html);
  }

  #endOfRows(table: Element): Splice {
    const start = childrenNamed(table, 'tbody').at(-1)?.sourceCodeLocation?.endTag?.startOffset;
    if (start === undefined) throw refusal('the table has no </tbody>');
    return { start, end: start, before: '', after: '' };
  }

  /** A table that takes the place of another keeps its attributes and its caption. A new one ends the body. */
  #wholeTable(name: string, fields: readonly Field[], old: Element | undefined): Splice {
    this.#text ??= emptyPage(name);
    const text = this.#text;
    const opening = `<table${attributes({ ...old?.attribs, [NOTE]: noteOfFields(fields) })}>\n`;
    const head = `${headOf(fields)}<tbody>\n`;
    const after = '</tbody>\n</table>';
    if (old) {
      const place = childrenNamed(old, 'caption')[0]?.sourceCodeLocation;
      const caption = place ? `${text.slice(place.startOffset, place.endOffset)}\n` : '';
      return { ...extentOf(old), before: opening + caption + head, after };
    }
    const start = /<\/body\s*>(?:\s|<\/html\s*>)*$|<\/html\s*>\s*$/i.exec(text)?.index ?? text.length;
    if (this.#page && !showsTableAfter(text.slice(0, start)))
      throw refusal('it ends inside a comment, a script or a text area');
    return { start, end: start, before: `${opening}<caption>${escaped(name)}</caption>\n${head}`, after: `${after}\n` };
  }
}
