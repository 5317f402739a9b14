// What cells can't say about a table is kept in its sheet's developer metadata, which people don't see.
import { randomInt } from 'node:crypto';
import { FIELD_TYPES, type Field, RunError } from '@decant/core';
import type { Change, Sheet } from './spreadsheet.ts';

const KEY = 'decant';
const VERSION = 1;
/** Google allows a sheet 30,000 characters of metadata, which other programs may share. */
const LONGEST_NOTE = 25_000;

export interface Note {
  /** In the order of the columns. */
  readonly fields: readonly Field[];
  /** Rows of the table, with its header. */
  readonly rows: number;
  /** The last row that has a value. Any after it are all nulls. */
  readonly lastFilled: number;
  /** Rows of the grid. If that has another number now, somebody has rearranged the sheet. */
  readonly gridRows: number;
}

function entryOf({ metadata }: Sheet): Sheet['metadata'][number] | undefined {
  return metadata.find(({ metadataKey }) => metadataKey === KEY);
}

export function hasNote(sheet: Sheet): boolean {
  return entryOf(sheet) !== undefined;
}

/** One that somebody has garbled counts as none. */
export function noteOf(sheet: Sheet): Note | undefined {
  const [, version, json = ''] = /^(\d+) (.*)$/s.exec(entryOf(sheet)?.metadataValue ?? '') ?? [];
  if (Number(version) > VERSION) {
    throw new RunError('UNSUPPORTED', `A later version of Decant wrote this sheet (notes of version ${version}).`, {
      hint: 'Upgrade Decant.',
    });
  }
  try {
    const note: Note = JSON.parse(json);
    return note.fields.every(({ type }) => FIELD_TYPES.includes(type)) ? note : undefined;
  } catch {
    return undefined;
  }
}

/** Nothing if it is too long even with names and types alone. Limits are left out, since a sheet enforces none. */
export function noteText(note: Note): string | undefined {
  const bare = ({ name, type, scalars }: Field): Field => ({ name, type, scalars });
  const full = (field: Field): Field => {
    const { label, description, unit, analyticalType } = field;
    return { ...bare(field), label, description, unit, analyticalType };
  };
  return [full, bare]
    .map((traits) => `${VERSION} ${JSON.stringify({ ...note, fields: note.fields.map(traits) })}`)
    .find((text) => text.length <= LONGEST_NOTE);
}

export function addNote(sheetId: number, text: string | undefined): Change[] {
  // With an id of our choosing, adding it can't succeed twice.
  const identity = { metadataId: randomInt(1, 2 ** 31), metadataKey: KEY };
  const developerMetadata = { ...identity, metadataValue: text, location: { sheetId }, visibility: 'DOCUMENT' };
  return text === undefined ? [] : [{ createDeveloperMetadata: { developerMetadata } }];
}

export function replaceNote(sheet: Sheet, text: string | undefined): Change[] {
  const metadataId = entryOf(sheet)?.metadataId;
  const removal = { deleteDeveloperMetadata: { dataFilter: { developerMetadataLookup: { metadataId } } } };
  return [...(typeof metadataId === 'number' ? [removal] : []), ...addNote(sheet.id, text)];
}
