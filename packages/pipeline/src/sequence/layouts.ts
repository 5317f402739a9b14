import { createReadStream } from 'node:fs';
import { copyFile, readFile, stat, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { given, type ReadOptions, type ReadRequest, type Table, type TableFacts } from '@decant/core';
import { FileInput, firstBytes, type Input, isGzip, readInput, unlessMissing } from '@decant/io';
import { hashOf } from './digests.ts';
import { RECORDS } from './manifest.ts';
import type { Work } from './task.ts';

const RECORD = 'layouts-1.json';
const LONGEST_LINE = 1 << 14;

type Layout = Pick<ReadOptions, 'delimiter' | 'quote' | 'escape' | 'header' | 'range' | 'keepBlankRows'>;

async function keyOf(input: Input): Promise<string> {
  const [line] = (await firstBytes(input, LONGEST_LINE)).toString('latin1').split(/[\r\n]/, 1);
  return hashOf(line);
}

async function hasBlankRow(path: string): Promise<boolean> {
  let begun = '';
  for await (const chunk of createReadStream(path, 'latin1')) {
    if (/\n,*\r?\n/.test(begun + chunk)) return true;
    begun = /\n,*\r?$/.exec(begun + chunk)?.[0] ?? '';
  }
  return false;
}

/**
 * How files of delimited text are laid out, by their first line. A part with a row or two is too little to guess from,
 * so it is read as the file that it was cut from was, or else as the first of the files that start as it does.
 */
export class Layouts {
  readonly #known: Map<string, Layout>;

  constructor(known: [string, Layout][] = []) {
    this.#known = new Map(known);
  }

  static async of(checkpoint: string): Promise<Layouts> {
    const text = await readFile(join(checkpoint, RECORDS, RECORD), 'utf8').catch(unlessMissing);
    return new Layouts(text === undefined ? [] : JSON.parse(text));
  }

  /** For a task whose outputs may start as its inputs do. */
  static async passOn({ inputs, records }: Work): Promise<void> {
    await copyFile(join(inputs.folder, RECORDS, RECORD), join(records, RECORD)).catch(unlessMissing);
  }

  save(records: string): Promise<void> {
    return writeFile(join(records, RECORD), JSON.stringify([...this.#known]));
  }

  /** Notes a file that holds only the header and some rows of a table with these facts. */
  async addPart(part: Input, { dialect, headerLines = [] }: TableFacts, hasBlankRows: boolean): Promise<void> {
    if (!dialect) return;
    const isUsual = dialect.quote === '"' && dialect.escape === '"';
    const key = await keyOf(part);
    this.#known.set(key, {
      delimiter: dialect.delimiter || 'none',
      header: headerLines.length > 0 && [1, Math.max(...headerLines) - headerLines[0] + 1],
      range: '1:',
      // Other quoting is left to be found again, since a command may well have rewritten it.
      ...(isUsual && { quote: '"', escape: '"' }),
      keepBlankRows: hasBlankRows || this.#known.get(key)?.keepBlankRows,
    });
  }

  /** Notes a CSV file that Decant wrote, in which no row is a title, a note or a total. */
  async addWritten(path: string): Promise<void> {
    const key = await keyOf(new FileInput(path, await stat(path)));
    const keepBlankRows = (await hasBlankRow(path)) || this.#known.get(key)?.keepBlankRows;
    this.#known.set(key, { delimiter: ',', quote: '"', escape: '"', header: 1, range: '1:', keepBlankRows });
  }

  /** The layout that all of these files are known to have. */
  async sharedBy(paths: readonly string[]): Promise<Layout | undefined> {
    const layouts = new Set<Layout | undefined>();
    for (const path of this.#known.size > 0 ? paths : []) {
      layouts.add(this.#known.get(await keyOf(new FileInput(path, await stat(path)))));
    }
    return layouts.size === 1 ? [...layouts][0] : undefined;
  }

  async read(input: Input, request: ReadRequest): Promise<Table> {
    if (await isGzip(input)) return readInput(input, request);
    const key = await keyOf(input);
    const table = await readInput(input, { ...this.#known.get(key), ...given(request) });
    const { dialect, headerLines } = table.facts ?? {};
    if (dialect && headerLines?.join() === '1' && !this.#known.has(key)) {
      this.#known.set(key, { delimiter: dialect.delimiter || 'none', header: 1 });
    }
    return table;
  }
}
