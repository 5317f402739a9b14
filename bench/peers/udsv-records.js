import { readWithUdsv } from './udsv.js';

let count = 0;
await readWithUdsv(process.argv[2], 'typedObjs', (records) => {
  for (const record of records) if (record.id) count++;
});
console.log(count);
