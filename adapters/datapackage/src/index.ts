import { stat } from 'node:fs/promises';
import { basename, join } from 'node:path';
import type { Adapter, Driver } from '@decant/core';
import { openZip, storeFormat } from '@decant/io';
import { DESCRIPTOR, descriptorIn, FORMAT } from './names.ts';

const zipped = storeFormat(
  {
    name: FORMAT,
    extensions: ['.zip'],
    hasSignature: true,
    recognises: async (start, input) =>
      start.startsWith('PK') &&
      openZip(input).then(
        ({ names }) => descriptorIn(names) !== undefined,
        () => false,
      ),
  },
  {
    outlivesDatasets: true,
    open: async (input) => (await import('./zipped.ts')).openZipped(input),
    edit: async (output, existing) => (await import('./zipped.ts')).editZipped(output, existing),
  },
);

/** The descriptor of the package that a path means, if it means one that is not zipped. */
async function descriptorAt(path: string, format: string | undefined): Promise<string | undefined> {
  if (path === '-' || (format !== undefined && format !== FORMAT)) return undefined;
  const stats = await stat(path).catch(() => undefined);
  const inside = join(path, DESCRIPTOR);
  if (stats?.isDirectory()) return format || (await stat(inside).catch(() => undefined)) ? inside : undefined;
  if (/(^|[._-])datapackage\.json$/i.test(basename(path)) || (format && path.endsWith('.json'))) return path;
  return format && !stats && !/\.zip$/i.test(path) ? inside : undefined;
}

const inFolder: Driver = {
  name: FORMAT,
  accepts: async ({ scheme, address }, format) => !scheme && (await descriptorAt(address, format)) !== undefined,
  connect: async ({ address }, format) =>
    (await import('./folder.ts')).connectToFolder((await descriptorAt(address, format)) ?? address),
};

export const datapackageAdapter: Adapter = { formats: [zipped], drivers: [inFolder] };
