import { compareValues, type Since, type Value } from '@decant/core';
import { hintsFor } from '../server/catalog.ts';
import { collectionInfo, isAddressable } from '../server/collections.ts';
import type { Server } from '../server/server.ts';
import { readTable } from './table.ts';

export async function maximumOf(server: Server, collection: string, name: string): Promise<Since | undefined> {
  const { fields: hints } = await hintsFor(server, await collectionInfo(server, collection));
  const hint = hints.find((field) => field.name === name);
  // Text doesn't sort as the numbers and times that it spells, so all of it has to be read.
  const canSort = !hint?.isText && (hint?.isNested ? name.split('.') : [name]).every(isAddressable);
  const table = await readTable(server, collection, {
    ...(canSort ? { query: JSON.stringify([{ $sort: { [name]: -1 } }, { $limit: 1 }]) } : { select: [name] }),
    expand: name.includes('.'),
    notify: () => {},
  });
  try {
    const index = table.fields?.findIndex((field) => field.name === name) ?? -1;
    const type = table.fields?.[index]?.type;
    if (!type) return undefined;
    let greatest: Value = null;
    for await (const { columns } of table.batches()) {
      for (const value of columns[index].values()) {
        if (value === null || Number.isNaN(value)) continue;
        if (greatest === null || compareValues(value, greatest, type) > 0) greatest = value;
      }
    }
    return greatest === null ? undefined : { field: name, type, value: greatest };
  } finally {
    await table.close?.();
  }
}
