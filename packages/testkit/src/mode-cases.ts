import assert from 'node:assert/strict';
import { Batch, type DataStore, type Dataset, type Field, range, type WriteMode } from '@decant/core';
import { assertFails, assertRows, write } from './assertions.ts';
import type { Ability, Case } from './case.ts';

const fields: readonly Field[] = [
  { name: 'id', type: 'integer' },
  { name: 'name', type: 'string' },
];
const OLD = [
  [1, 'ann'],
  [2, 'bob'],
];

async function filled(store: DataStore, key?: string[]): Promise<Dataset> {
  await write(store.dataset('t'), OLD, { fields, key });
  return store.dataset('t');
}

function staysHidden(mode: WriteMode, needs: Ability[]): Case {
  return {
    name: `shows nothing of ${mode} before the commit, or after an abort`,
    needs,
    async run(store, has) {
      const dataset = await filled(store, has('upsert') ? ['id'] : undefined);
      const output = dataset.target({ fields, mode });
      try {
        for (const id of range(2, 10_000)) await output.append([mode === 'append' ? id + 1 : id, 'new']);
        await assertRows(dataset, OLD);
        await output.prepare();
      } finally {
        await output.abort();
      }
      await assertRows(dataset, OLD);
      assert.deepEqual(await store.datasetNames(), ['t']);
    },
  };
}

/** An adapter that overlooks a mode would most likely treat it as `replace`. */
function keepsOldRows(mode: 'append' | 'upsert'): Case {
  return {
    name: `${mode} keeps the rows that are there, or is refused`,
    async run(store) {
      const dataset = await filled(store);
      const outcome = await write(dataset, [[3, 'cy']], { fields, mode, key: ['id'] }).catch((error) => error);
      if (outcome !== undefined) await assertFails(Promise.reject(outcome), 'UNSUPPORTED');
      await assertRows(dataset, outcome === undefined ? [...OLD, [3, 'cy']] : OLD);
    },
  };
}

export const MODE_CASES: readonly Case[] = [
  keepsOldRows('append'),
  keepsOldRows('upsert'),
  {
    name: 'create refuses a dataset that exists',
    async run(store) {
      const dataset = await filled(store);
      await assertFails(write(dataset, [[3, 'cy']], { fields }), 'ALREADY_EXISTS', /append/);
      await assertRows(dataset, OLD);
    },
  },
  {
    name: 'create refuses a dataset that appears while it runs',
    async run(store) {
      const late = store.dataset('t').target({ fields });
      for (const id of range(10, 5000)) await late.append([id, 'late']);
      const dataset = await filled(store);
      await assertFails(late.commit(), 'ALREADY_EXISTS');
      await assertRows(dataset, OLD);
    },
  },
  {
    name: 'an aborted create leaves no dataset',
    async run(store) {
      const output = store.dataset('t').target({ fields });
      for (const id of range(0, 10_000)) await output.append([id, 'x']);
      assert.equal(await store.hasDataset('t'), false);
      await output[Symbol.asyncDispose]();
      assert.deepEqual(await store.datasetNames(), []);
    },
  },
  {
    name: 'replace swaps the rows, and creates what is missing',
    async run(store) {
      await write(store.dataset('t'), OLD, { fields, mode: 'replace' });
      await write(store.dataset('t'), [[3, 'cy']], { fields, mode: 'replace' });
      await assertRows(store.dataset('t'), [[3, 'cy']]);
    },
  },
  {
    name: 'replace refuses to leave no rows, unless that is allowed',
    async run(store) {
      const dataset = await filled(store);
      await assertFails(write(dataset, [], { fields, mode: 'replace' }), 'NO_ROWS', /--allow-empty/);
      await assertRows(dataset, OLD);
      await write(dataset, [], { fields, mode: 'replace', allowEmpty: true });
      await assertRows(dataset, []);
    },
  },
  {
    name: 'append matches fields by name, and creates what is missing',
    needs: ['append'],
    async run(store) {
      const dataset = store.dataset('t');
      await write(dataset, OLD, { fields, mode: 'append' });
      await write(dataset, [{ name: 'cy', id: 3 }], { mode: 'append' });
      await write(dataset, [{ id: 4 }], { mode: 'append' });
      await assertRows(dataset, [...OLD, [3, 'cy'], [4, null]]);
    },
  },
  {
    name: 'an append that another overtakes loses none of its rows',
    needs: ['append'],
    async run(store) {
      const dataset = await filled(store);
      const slow = dataset.target({ fields, mode: 'append' });
      const slowRows = range(4, 50).map((id) => [id, 'slow']);
      // A batch is staged at once, where rows would wait for more.
      await slow.append(Batch.fromRows(fields, slowRows));
      await write(dataset, [[3, 'cy']], { fields, mode: 'append' });
      const outcome = await slow.commit().catch((error) => error);
      if (outcome !== undefined) await assertFails(Promise.reject(outcome), 'CHANGED_MEANWHILE');
      await assertRows(dataset, [...OLD, [3, 'cy'], ...(outcome === undefined ? slowRows : [])]);
    },
  },
  {
    name: 'append refuses a new field, or a value that would be rounded',
    needs: ['append', 'types'],
    async run(store) {
      const dataset = await filled(store);
      await assertFails(write(dataset, [{ id: 3, age: 40 }], { mode: 'append' }), 'FIELD_MISMATCH', /age/);
      await assertFails(write(dataset, [{ id: 3 }, { id: 4.5 }], { mode: 'append' }), 'BAD_VALUE', /row 2.*4\.5/);
      await assertRows(dataset, OLD);
    },
  },
  {
    name: 'upsert updates by key and inserts the rest',
    needs: ['upsert'],
    async run(store) {
      const dataset = await filled(store);
      await write(
        dataset,
        [
          [2, 'BOB'],
          [3, 'cy'],
        ],
        { fields, mode: 'upsert', key: ['id'] },
      );
      await assertRows(dataset, [
        [1, 'ann'],
        [2, 'BOB'],
        [3, 'cy'],
      ]);
    },
  },
  {
    name: 'upsert goes by the primary key, and can delete what is missing',
    needs: ['upsert', 'keys'],
    async run(store) {
      const dataset = await filled(store, ['id']);
      await write(
        dataset,
        [
          [2, null],
          [3, 'cy'],
        ],
        { fields, mode: 'upsert', deleteMissing: true },
      );
      await assertRows(dataset, [
        [2, null],
        [3, 'cy'],
      ]);
    },
  },
  {
    name: 'upsert refuses a key that comes twice',
    needs: ['upsert'],
    async run(store) {
      const dataset = await filled(store, ['id']);
      await assertFails(
        write(
          dataset,
          [
            [55, 'a'],
            [55, 'b'],
          ],
          { fields, mode: 'upsert', key: ['id'] },
        ),
        'CONSTRAINT_VIOLATED',
        /55/,
      );
      await assertRows(dataset, OLD);
    },
  },
  staysHidden('replace', []),
  staysHidden('append', ['append']),
  staysHidden('upsert', ['upsert', 'keys']),
];
