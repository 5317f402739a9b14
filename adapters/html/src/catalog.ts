import { type ByteSource, type Catalog, DataError, noSuchDataset } from '@decant/core';
import { readFoundTable } from './found-table.ts';
import { elementsNamed } from './nodes.ts';
import { findTable, type Page, parsePage } from './page.ts';
import { readWrittenTable, writtenFields } from './written-table.ts';

export function cutShort(): DataError {
  return new DataError('BAD_SYNTAX', 'The page ends inside a table, so it seems to have been cut short.', {
    hint: 'If it is complete, add the missing </table>.',
  });
}

export async function openCatalog(input: ByteSource): Promise<Catalog> {
  const pages = new Map<string | undefined, Promise<Page>>();
  const pageIn = (encoding?: string): Promise<Page> => {
    const page = pages.get(encoding) ?? parsePage(input, encoding);
    pages.set(encoding, page);
    return page;
  };
  // Only a reading is told the encoding. Any bytes decode as windows-1252, which is enough to list the tables.
  const listed = await pageIn().catch((error) => {
    if (error instanceof DataError && error.code === 'BAD_ENCODING') return pageIn('windows-1252');
    throw error;
  });
  const names = listed.tables.map(({ name }) => name);
  return {
    names,
    resolve: (name) => findTable(listed, name)?.name,
    async read(request) {
      const { tables, isCutShort } = await pageIn(request.encoding);
      const table = tables[names.indexOf(request.dataset)];
      if (!table) throw noSuchDataset(undefined, names, request.dataset);
      if (isCutShort && elementsNamed([table.element], 'table').at(-1) === tables.at(-1)?.element) throw cutShort();
      const isAsWritten = request.header === undefined && request.range === undefined;
      const fields = isAsWritten ? await writtenFields(table.element) : undefined;
      return fields ? readWrittenTable(table.element, fields) : readFoundTable(table.element, request);
    },
  };
}
