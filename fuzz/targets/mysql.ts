// Literals, binary rows and MySQL's type names, on a real server.
import mysql from 'mysql2/promise';
import { startMysql } from '../../test/servers/mysql.ts';
import { roundTrips } from '../sql-columns.ts';

const server = await startMysql();
const url = await server.createDatabase();
const connection = await mysql.createConnection({ uri: url, allowPublicKeyRetrieval: true });
const integers = ['TINYINT', 'SMALLINT', 'MEDIUMINT', 'INT', 'BIGINT'];

export default {
  ...roundTrips(url, (sql) => connection.query(sql), {
    string: [
      ...['CHAR(4)', 'VARCHAR(4)', 'TINYTEXT', 'TEXT', 'TEXT CHARSET latin1', 'TINYTEXT CHARSET utf16'],
      ...["ENUM('a', 'it''s', '\\\\', '\\n')", "SET('a', 'b')"],
    ],
    integer: [
      ...integers.flatMap((name) => [name, `${name} UNSIGNED`]),
      'INT(8) ZEROFILL',
      'YEAR',
      'BIT(9)',
      'BIT(64)',
    ],
    decimal: ['DECIMAL(8,2)', 'DECIMAL(60,25)', 'DECIMAL(9,0)', 'DECIMAL(12,4) ZEROFILL'],
    float: ['FLOAT', 'DOUBLE', 'DOUBLE(12,2)', 'FLOAT(9,2)'],
    boolean: ['BOOLEAN', 'BIT(1)'],
    date: ['DATE'],
    time: ['TIME', 'TIME(6)'],
    datetime: ['DATETIME', 'DATETIME(6)'],
    timestamp: ['TIMESTAMP NULL', 'TIMESTAMP(6) NULL'],
    json: ['JSON'],
    binary: ['BINARY(2)', 'VARBINARY(5)', 'TINYBLOB', 'BLOB'],
  }),
  close: () => connection.end().finally(server.stop),
};
