// Column notes in a SQL database's comments.
import { type ColumnNote, columnNoteIn, columnNoteText, withoutColumnNote } from '@decant/core';

/** PostgreSQL's comments can't hold a NUL, nor MySQL's an emoji. */
const NOT_IN_COMMENTS = /[\0\p{Surrogate}\u{10000}-\u{10ffff}]/u;

/** It is ASCII, which a database of any encoding can hold. */
export function noteText(note: ColumnNote, description?: string): string {
  const escaped = (unit: string): string => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`;
  return columnNoteText(note, description).replace(/[^ -~]/g, escaped);
}

/** A column comment: the description as people would write it, and then the note. */
export function commentText({ description = '', ...note }: ColumnNote): string {
  if (NOT_IN_COMMENTS.test(description)) return noteText({ ...note, description });
  return [description, noteText(note, description)].filter(Boolean).join(' ');
}

export function noteInComment(comment: string): ColumnNote {
  const description = withoutColumnNote(comment);
  return { ...(description && { description }), ...columnNoteIn(comment) };
}
