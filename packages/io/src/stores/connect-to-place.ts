import { type Connection, DecantError, formatNamed } from '@decant/core';
import { formatOfName } from '../choose-format.ts';
import { dropCopyOf } from '../input/seekable.ts';
import { manyTablesAt } from './many-tables.ts';
import { oneTableAt } from './one-table.ts';
import { contentOf, type Place } from './place.ts';

/** A file as one table or as a store: by the format that was named, or else by its content, or else by its name. */
export async function connectToPlace(place: Place, named: string | undefined): Promise<Connection> {
  const input = named === undefined ? await place.input() : undefined;
  const content =
    input && input.size !== 0
      ? await contentOf(input, undefined).catch((error) => {
          // It may be a target. As a source, it fails again when it is read.
          if (!(error instanceof DecantError)) throw error;
        })
      : undefined;
  if (content) dropCopyOf(content.source);
  const format = named === undefined ? (content?.format ?? formatOfName(place.name)) : formatNamed(named);
  return format?.store ? manyTablesAt(place, format) : oneTableAt(place);
}
