import assert from 'node:assert/strict';
import { FIELD_TYPES, type Field, type FieldType, namesOf, primaryKeyOf, range, type Value } from '@decant/core';
import { assertFails, assertRows, assertSameValue, read, write } from './assertions.ts';
import type { Case } from './case.ts';
import { AWKWARD_NAMES, EDGE_VALUES, ORDINARY_VALUES } from './samples.ts';

const ID: Field = { name: 'id', type: 'integer' };
const TEXT: Field = { name: 'text', type: 'string' };

function roundTrip(title: string, type: FieldType, samples: readonly Value[]): Case {
  return {
    name: `gives back ${title} ${type} values`,
    async run(store, has, longestText) {
      const values = samples.map((value) => (typeof value === 'string' ? value.slice(0, longestText) : value));
      const fields: Field[] = [ID, { name: 'value', type }];
      const rows = [...values, null].map((value, index) => [index + 1, value]);
      await write(store.dataset('t'), rows, { fields });
      const back = await read(store.dataset('t'), has('types') ? {} : { schema: fields });
      assert.deepEqual(
        back.fields.map((field) => field.type),
        ['integer', type],
      );
      assert.equal(back.rows.length, rows.length);
      for (const [index, row] of rows.entries()) assertSameValue(back.rows[index][1], row[1], fields[1]);
    },
  };
}

export const VALUE_CASES: readonly Case[] = [
  ...FIELD_TYPES.flatMap((type) => [
    roundTrip('ordinary', type, ORDINARY_VALUES[type]),
    roundTrip('edge', type, EDGE_VALUES[type]),
  ]),
  {
    name: 'keeps null, "" and their look-alikes apart',
    async run(store) {
      const rows = [null, '', 'NULL', '\\N', ' ', 'null'].map((text, index) => [index + 1, text]);
      await write(store.dataset('t'), rows, { fields: [ID, TEXT] });
      await assertRows(store.dataset('t'), rows);
    },
  },
  {
    name: 'keeps awkward field names',
    async run(store) {
      const fields = [ID, ...AWKWARD_NAMES.map((name): Field => ({ name, type: 'string' }))];
      const row = [1, ...AWKWARD_NAMES.map((_, index) => `value ${index}`)];
      await write(store.dataset('t'), [row], { fields });
      const back = await read(store.dataset('t'));
      assert.deepEqual(namesOf(back.fields), namesOf(fields));
      assert.deepEqual(back.rows, [row]);
    },
  },
  {
    name: 'keeps a value that only the last of many rows has',
    async run(store, has) {
      const fields: Field[] = [ID, { name: 'n', type: 'integer' }];
      const rows = range(1, 20_001).map((id): Value[] => [id, id]);
      rows.push([20_001, 10n ** 25n]);
      await write(store.dataset('t'), rows, { fields });
      assert.deepEqual((await read(store.dataset('t'), has('types') ? {} : { schema: fields })).rows, rows);
    },
  },
  {
    name: 'infers fields from all the records when it is given none',
    async run(store) {
      await write(
        store.dataset('t'),
        [
          { id: 1, n: 2 },
          { id: 2, n: 2.5, late: 'x' },
        ],
        {},
      );
      await assertRows(store.dataset('t'), [
        [1, 2, null],
        [2, 2.5, 'x'],
      ]);
    },
  },
  {
    name: 'refuses a value of the wrong type, and names its row and field',
    async run(store) {
      await assertFails(
        write(store.dataset('t'), [[1], [2.5]], { fields: [ID] }),
        'BAD_VALUE',
        /row 2, field "id".*2\.5/,
      );
      assert.equal(await store.hasDataset('t'), false);
    },
  },
  {
    name: 'keeps the primary key and NOT NULL',
    needs: ['keys'],
    async run(store) {
      const fields: Field[] = [
        { ...ID, primaryKey: 2, nullable: false },
        { ...TEXT, primaryKey: 1, nullable: false },
        { name: 'required', type: 'boolean', nullable: false },
        { name: 'optional', type: 'boolean' },
      ];
      await write(
        store.dataset('t'),
        [
          [1, 'a', true, null],
          [1, 'A', true, null],
          [1, 'a ', true, null],
        ],
        { fields },
      );
      const back = await store.dataset('t').readFields();
      assert.deepEqual(primaryKeyOf(back), ['text', 'id']);
      assert.deepEqual(
        back.map((field) => field.nullable === false),
        [true, true, true, false],
      );
    },
  },
  {
    name: 'refuses rows that break their key, and names the duplicate',
    needs: ['keys'],
    async run(store) {
      const rows = [
        [1, 'a'],
        [77, 'b'],
        [77, 'c'],
      ];
      await assertFails(
        write(store.dataset('t'), rows, { fields: [ID, TEXT], key: ['id'] }),
        'CONSTRAINT_VIOLATED',
        /77/,
      );
      assert.equal(await store.hasDataset('t'), false);
    },
  },
];
