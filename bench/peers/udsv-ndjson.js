import { openSync, writeSync } from 'node:fs';
import { readWithUdsv } from './udsv.js';

const file = openSync(process.argv[3], 'w');
await readWithUdsv(process.argv[2], 'typedObjs', (records) => {
  writeSync(file, `${records.map((record) => JSON.stringify(record)).join('\n')}\n`);
});
