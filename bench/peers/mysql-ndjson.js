import { openSync, writeSync } from 'node:fs';
import mysql from 'mysql2';

const connection = mysql.createConnection({ uri: process.argv[2], allowPublicKeyRetrieval: true, dateStrings: true });
const file = openSync(process.argv[3], 'w');
let text = '';
for await (const record of connection.query('SELECT * FROM t').stream({ highWaterMark: 1000 })) {
  text += `${JSON.stringify(record)}\n`;
  if (text.length < 1 << 16) continue;
  writeSync(file, text);
  text = '';
}
writeSync(file, text);
connection.end();
