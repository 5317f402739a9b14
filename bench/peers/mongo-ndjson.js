import { openSync, writeSync } from 'node:fs';
import { MongoClient } from 'mongodb';

const client = new MongoClient(process.argv[2]);
const file = openSync(process.argv[3], 'w');
let text = '';
for await (const document of client.db().collection('t').find()) {
  text += `${JSON.stringify(document)}\n`;
  if (text.length < 1 << 16) continue;
  writeSync(file, text);
  text = '';
}
writeSync(file, text);
await client.close();
