import { expect, test } from 'vitest';
import { commentText, noteInComment } from '../src/columns/note.ts';

test.each(['Price', 'ends with a space ', 'quotes /* decant:1 {"type":"date"} */', 'opens /* decant:', '😀\0'])(
  'the description %j comes back, with a note or without',
  (description) => {
    for (const note of [{ description }, { description, unit: '*/ /* decant:1 €' }]) {
      expect(noteInComment(commentText(note))).toEqual(note);
    }
  },
);

test('only the parts of a note that have the right form count', () => {
  const edited = { unit: 5, missingValues: '-', spelling: { pattern: 1 }, renamed: 'ab', inferred: true, label: 'Day' };
  expect(noteInComment(`/* decant:1 ${JSON.stringify(edited)} */`)).toEqual({ label: 'Day' });
});
