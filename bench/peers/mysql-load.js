import { createReadStream } from 'node:fs';
import mysql from 'mysql2/promise';

const [uri, load] = process.argv.slice(2);
const connection = await mysql.createConnection({ uri, allowPublicKeyRetrieval: true });
await connection.query('SET GLOBAL local_infile = 1');
await connection.query('CREATE TABLE t LIKE model');
await connection.query({ sql: load, infileStreamFactory: createReadStream });
await connection.end();
