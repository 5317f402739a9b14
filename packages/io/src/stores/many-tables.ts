import { type Catalog, type Connection, type Format, noSuchDataset } from '@decant/core';
import type { Input } from '../input/input.ts';
import { nameIn, openCatalog } from '../store-format.ts';
import { Edit } from './edit.ts';
import { contentOf, type Place } from './place.ts';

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
      return { ...(await current.read({ ...request, dataset })), basis: current };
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
