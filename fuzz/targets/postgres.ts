// COPY in both formats and directions, and PostgreSQL's type names, on a real server.
import pg from 'pg';
import { startPostgres } from '../../test/servers/postgres.ts';
import { roundTrips } from '../sql-columns.ts';

const server = await startPostgres();
const url = await server.createDatabase();
const client = new pg.Client(url);
await client.connect();

export default {
  ...roundTrips(url, (sql) => client.query(sql), {
    string: ['text', 'varchar(3)', 'name', '"char"'],
    integer: ['smallint', 'integer', 'bigint'],
    decimal: ['numeric', 'numeric(8,2)', 'numeric(60,25)', 'numeric(3,-1)', 'money'],
    float: ['real', 'double precision'],
    boolean: ['boolean'],
    date: ['date'],
    time: ['time', 'time(2)'],
    datetime: ['timestamp', 'timestamp(0)'],
    timestamp: ['timestamptz', 'timestamptz(3)'],
    json: ['json', 'jsonb'],
    binary: ['bytea'],
  }),
  close: () => client.end().finally(server.stop),
};
