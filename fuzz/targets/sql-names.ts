// Column comments, type names and table names, as the SQL databases and BigQuery have them.
import assert from 'node:assert/strict';
import { FIELD_TYPES, textReaderFor } from '@decant/core';
import fc from 'fast-check';
import { described, fieldOf } from '../../adapters/bigquery/src/columns.ts';
import { columnNamesFor, nameOfTable, tableIdOf } from '../../adapters/bigquery/src/names.ts';
import { commentText, noteInComment } from '../../adapters/sql/src/columns/note.ts';
import * as mysql from '../../adapters/sql/src/mysql/types.ts';
import { parseTableName, qualifiedName } from '../../adapters/sql/src/postgres/table-name.ts';
import * as postgres from '../../adapters/sql/src/postgres/types.ts';
import * as sqlite from '../../adapters/sql/src/sqlite/types.ts';
import { DecantError } from '../../src/index.ts';
import { anyOf } from '../any-of.ts';
import { mutated } from '../mutations.ts';
import { fuzzTarget, orRefusal } from '../target.ts';

const WORDS = [
  ...'."\\ {}*/\0é😀\n',
  '/* decant:1 ',
  '/* decant:2 {} */',
  ' */',
  '{"type":"date"}',
  '_x002e_',
  'a',
  'A',
];
const words = fc
  .string({ unit: fc.oneof(fc.constantFrom(...WORDS), fc.string({ unit: 'binary' })), minLength: 1 })
  .filter(Boolean);
const notes = fc.record(
  {
    type: fc.constantFrom(...FIELD_TYPES),
    description: words,
    label: words,
    unit: words,
    missingValues: fc.array(words),
    spelling: fc.record({ pattern: fc.constant('%d/%m/%Y'), groupMark: words, trueValues: fc.array(words) }),
    renamed: fc.tuple(words, words),
  },
  { requiredKeys: [], noNullPrototype: true },
);

const comments = fuzzTarget(notes, (note) => {
  assert.deepEqual(noteInComment(commentText(note)), structuredClone(note));
  return undefined;
});

const damagedComments = fuzzTarget(
  mutated(notes.map(commentText), [...WORDS, '5', 'null', '[]', ':', ',']),
  async (bytes) => {
    const note = await orRefusal(() => noteInComment(String(bytes)));
    if (note instanceof DecantError) return note.code;
    await orRefusal(() => textReaderFor({ name: 'a', type: 'date', ...note }, note.spelling ?? {})('1'));
    return 'read';
  },
);

const descriptions = fuzzTarget(fc.tuple(words, words, words), async ([name, description, unit]) => {
  const column = { name: columnNamesFor([name], [])[0], type: 'STRING' };
  const stored = await orRefusal(() => described(column, { name, type: 'integer', description, unit }));
  if (stored instanceof DecantError) return stored.code;
  const field = fieldOf(stored);
  assert.deepEqual([field.name, field.type], [name, 'integer']);
  if ((stored.description?.length ?? 0) < 1000) assert.equal(field.description, description);
  return 'kept';
});

const tableNames = fuzzTarget(fc.tuple(words, words), ([schema, table]) => {
  assert.deepEqual(parseTableName(qualifiedName(schema, table)), { schema, table });
  assert.equal(tableIdOf(nameOfTable(tableIdOf(table))), tableIdOf(table));
  return undefined;
});

const TYPES = ['numeric(10,-2)[]', 'timestamp(3) with time zone', 'bit(64)', 'int(11) unsigned', "enum('a''b','\\n')"];
const typeNames = fuzzTarget(mutated(fc.constantFrom(...TYPES), [...'(),[]', 'constructor', '__proto__']), (bytes) => {
  for (const { nativeType } of [sqlite, postgres, mysql]) {
    assert.ok([undefined, ...FIELD_TYPES].includes(nativeType(String(bytes)).type));
  }
  mysql.membersOf(String(bytes));
  return undefined;
});

export default anyOf({ comments, damagedComments, descriptions, tableNames, typeNames });
