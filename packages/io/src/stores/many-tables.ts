import {
  alreadyExists,
  type Catalog,
  type Connection,
  type Editor,
  type Format,
  noSuchDataset,
  type Stage,
  type Transaction,
  type WriteRequest,
} from '@decant/core';
import type { Input } from '../input/input.ts';
import { refuseUpsert } from '../output/format-transaction.ts';
import { openOutput } from '../output/open-output.ts';
import type { Output } from '../output/output.ts';
import { editorOf, nameIn, openCatalog } from '../store-format.ts';
import { contentOf, type Place } from './place.ts';

/** One new version of a file, with every dataset that is written to it together. */
class Edit implements Transaction {
  readonly #place: Place;
  readonly #format: Format;
  #output: Output | undefined;
  #editor: Editor | undefined;
  #catalog: Catalog | undefined;

  constructor(place: Place, format: Format) {
    this.#place = place;
    this.#format = format;
  }

  async editor(): Promise<Editor> {
    if (this.#editor) return this.#editor;
    const { output, existing } = await openOutput(this.#place, { mode: 'append', format: this.#format.name });
    this.#output = output;
    this.#catalog = existing && (await openCatalog(this.#format, existing));
    this.#editor = await editorOf(this.#format, output, existing);
    return this.#editor;
  }

  async stage(request: WriteRequest): Promise<Stage> {
    refuseUpsert(request);
    const editor = await this.editor();
    const known = nameIn(this.#catalog, request.dataset);
    if (known !== undefined && request.mode === 'create') throw alreadyExists();
    return editor.stage({ ...request, dataset: known ?? request.dataset ?? '' });
  }

  async prepare(): Promise<void> {
    await this.#editor?.finish();
    await this.#closeEditor();
    await this.#output?.prepare();
  }

  async commit(): Promise<void> {
    await this.#output?.commit();
  }

  async abort(): Promise<void> {
    await this.#output?.abort();
    await this.#closeEditor();
  }

  async #closeEditor(): Promise<void> {
    const editor = this.#editor;
    this.#editor = undefined;
    await editor?.close?.();
  }
}

/** A file that is a store, such as a workbook. */
export function manyTablesAt(place: Place, format: Format): Connection {
  let known: { input: Input; catalog: Promise<Catalog> } | undefined;
  const catalog = async (): Promise<Catalog | undefined> => {
    const input = await place.input();
    if (!input || input.size === 0) return undefined;
    if (known?.input !== input) {
      known = { input, catalog: contentOf(input, format.name).then(({ source }) => openCatalog(format, source)) };
    }
    return known.catalog;
  };
  return {
    identity: place.identity,
    holdsMany: true,
    sharesCommit: true,
    datasetNames: async () => [...((await catalog())?.names ?? [])],
    has: async (name) => nameIn(await catalog(), name) !== undefined,
    async read(request) {
      const current = await catalog();
      const dataset = nameIn(current, request.dataset);
      if (!current || dataset === undefined) throw noSuchDataset(undefined, current?.names ?? [], request.dataset);
      return current.read({ ...request, dataset });
    },
    begin: () => new Edit(place, format),
    async destroy(name) {
      const current = await catalog();
      if (current?.names.length === 1) return place.remove();
      const edit = new Edit(place, format);
      try {
        await (await edit.editor()).remove(nameIn(current, name) ?? '');
        await edit.prepare();
        await edit.commit();
      } catch (error) {
        await edit.abort();
        throw error;
      }
    },
  };
}
