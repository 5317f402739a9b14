import {
  type ByteSink,
  type ByteSource,
  type Catalog,
  chooseDataset,
  type Editor,
  type FileStore,
  type Format,
  noSuchDataset,
  notWritable,
  type ReadRequest,
  RunError,
  type Table,
} from '@decant/core';
import { tableInFormat } from './table-in-format.ts';

export function nameIn(catalog: Catalog | undefined, name: string | undefined): string | undefined {
  if (!catalog || name === undefined) return undefined;
  return catalog.names.includes(name) ? name : catalog.resolve?.(name);
}

export async function openCatalog(
  { name, store }: Pick<Format, 'name' | 'store'>,
  input: ByteSource,
): Promise<Catalog> {
  const catalog = (await store?.open(input)) ?? { names: [], read: () => Promise.reject(noSuchDataset(undefined, [])) };
  return {
    names: catalog.names,
    resolve: catalog.resolve?.bind(catalog),
    async read(request) {
      if (request.query !== undefined) throw new RunError('UNSUPPORTED', 'Only a database can run a query.');
      return tableInFormat(await catalog.read(request), name);
    },
  };
}

export function editorOf(
  { name, store }: Pick<Format, 'name' | 'store'>,
  output: ByteSink,
  existing?: ByteSource,
): Promise<Editor> {
  if (store?.edit) return store.edit(output, existing);
  throw notWritable(name);
}

/** A format whose files hold several datasets. In a stream, a glob or a folder, such a file stands for one of them. */
export function storeFormat(traits: Omit<Format, 'read' | 'write' | 'store'>, store: FileStore): Format {
  const format = { ...traits, store };
  return {
    ...format,
    async read(input, request) {
      const catalog = await openCatalog(format, input);
      const read = ({ dataset = '', ...rest }: ReadRequest): Promise<Table> => catalog.read({ ...rest, dataset });
      const dataset =
        request.dataset === undefined
          ? await chooseDataset({ read: (trial) => read({ ...trial, encoding: request.encoding }) }, catalog.names)
          : nameIn(catalog, request.dataset);
      if (dataset === undefined) throw noSuchDataset(undefined, catalog.names, request.dataset);
      return read({ ...request, dataset });
    },
    async write(output, request, existing) {
      const names = existing ? (await openCatalog(format, existing)).names : [];
      const editor = await editorOf(format, output, existing);
      const close = async (): Promise<void> => editor.close?.();
      try {
        const stage = await editor.stage({
          ...request,
          dataset: names.length === 1 ? names[0] : (request.dataset ?? 'data'),
        });
        return {
          fields: stage.fields,
          check: stage.check?.bind(stage),
          write: stage.write.bind(stage),
          finish: () => editor.finish(),
          close,
        };
      } catch (error) {
        await close();
        throw error;
      }
    },
  };
}
