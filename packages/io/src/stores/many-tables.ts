import { type ByteSource, type Catalog, type Connection, type Format, noSuchDataset } from '@decant/core';
import type { Input } from '../input/input.ts';
import { dropCopyOf, hasCopy } from '../input/seekable.ts';
import { nameIn, openCatalog } from '../store-format.ts';
import { Edit } from './edit.ts';
import { contentOf, type Place } from './place.ts';

/** A file that is a store, such as a workbook. */
export function manyTablesAt(place: Place, format: Format): Connection {
  let known: { input: Input; catalog: Promise<Catalog> } | undefined;
  /** Of every version that has been opened, since an older one may still be being read. */
  const sources: ByteSource[] = [];
  const open = async (input: Input): Promise<Catalog> => {
    const { source } = await contentOf(input, format.name);
    sources.push(source);
    return openCatalog(format, source);
  };
  const catalog = async (): Promise<Catalog | undefined> => {
    const input = await place.input();
    if (!input || input.size === 0) return undefined;
    if (known?.input !== input) known = { input, catalog: open(input) };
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
      const table = { ...(await current.read({ ...request, dataset })), basis: current };
      // The core disposes of nothing while a table that can be closed is open.
      return sources.some(hasCopy) ? { ...table, close: async () => table.close?.() } : table;
    },
    dispose() {
      for (const source of sources.splice(0)) dropCopyOf(source);
      known = undefined;
    },
    begin: () => new Edit(place, format),
    async destroy(name) {
      const current = await catalog();
      if (current?.names.length === 1 && !format.store?.outlivesDatasets) return place.remove();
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
