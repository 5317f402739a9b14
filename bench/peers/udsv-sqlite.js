import Sqlite from 'better-sqlite3';
import { readWithUdsv } from './udsv.js';

const database = new Sqlite(process.argv[3]).exec('BEGIN');
let insert;
await readWithUdsv(process.argv[2], 'stringArrs', (rows, columns) => {
  const declarations = columns.map(({ name, type }) => `"${name}" ${type === 'n' ? 'NUMERIC' : 'TEXT'}`);
  insert ??= database
    .exec(`CREATE TABLE t (${declarations})`)
    .prepare(`INSERT INTO t VALUES (${columns.map(() => '?')})`);
  for (const row of rows) insert.run(row);
});
database.exec('COMMIT');
