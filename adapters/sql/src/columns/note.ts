// What a column's type can't say about its field is kept in a comment, such as /* decant:1 {"unit":"€"} */.
import { FIELD_TYPES, type Field, isPlainObject, RunError } from '@decant/core';

const VERSION = 1;
const NOTE = /\s?\/\* decant:(\d+) (.*?) \*\//s;

type NotedTrait = 'type' | 'scalars' | 'label' | 'description' | 'unit' | 'analyticalType' | 'missingValues';

export interface Note extends Partial<Pick<Field, NotedTrait | 'spelling'>> {
  /** The field's name, and the column's at the time, so that a later rename wins. */
  readonly renamed?: readonly [field: string, column: string];
  readonly roomy?: boolean;
}

/** Empty if there is nothing to note. It is ASCII, which every database's comments can hold. */
export function noteText(note: Note): string {
  const json = JSON.stringify(note)
    .replace(/[^ -~]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`)
    .replaceAll('*/', '*\\/');
  return json === '{}' ? '' : `/* decant:${VERSION} ${json} */`;
}

/** A column comment: the description as people would write it, and then the note. */
export function commentText({ description, ...note }: Note): string {
  if (description !== undefined && /[\0\u{10000}-\u{10ffff}]|\/\* decant:/u.test(description)) {
    return noteText({ ...note, description });
  }
  return [description, noteText(note)].filter(Boolean).join(' ');
}

export function withoutNote(text: string): string {
  return text.replace(NOTE, '');
}

/** The note in a piece of text. One that somebody has garbled counts as none. */
export function noteIn(text: string): Note {
  const [, version, json] = NOTE.exec(text) ?? [];
  if (version === undefined) return {};
  if (Number(version) > VERSION) {
    throw new RunError(
      'UNSUPPORTED',
      `A later version of Decant wrote this table (column notes of version ${version}).`,
      {
        hint: 'Upgrade Decant.',
      },
    );
  }
  try {
    const note: Note = JSON.parse(json);
    return isPlainObject(note as unknown) && (note.type === undefined || FIELD_TYPES.includes(note.type)) ? note : {};
  } catch {
    return {};
  }
}

export function noteInComment(comment: string): Note {
  const description = withoutNote(comment);
  return { ...(description && { description }), ...noteIn(comment) };
}
