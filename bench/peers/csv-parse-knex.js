import { createReadStream } from 'node:fs';
import { parse } from 'csv-parse';
import knex from 'knex';

/** The most that SQLite takes in knex's form of insert. */
const BATCH_ROWS = 500;

const database = knex({ client: 'better-sqlite3', connection: { filename: process.argv[3] }, useNullAsDefault: true });
await database.transaction(async (transaction) => {
  let isCreated = false;
  let records = [];
  const flush = async () => {
    if (!isCreated)
      await transaction.schema.createTable('t', (table) => {
        for (const name of Object.keys(records[0])) table.text(name);
      });
    isCreated = true;
    await transaction('t').insert(records);
    records = [];
  };
  for await (const record of createReadStream(process.argv[2]).pipe(parse({ columns: true }))) {
    if (records.push(record) === BATCH_ROWS) await flush();
  }
  if (records.length > 0) await flush();
});
await database.destroy();
