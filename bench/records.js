import { source } from 'decant';

let count = 0;
for await (const record of source(process.argv[2]).records()) if (record.id) count++;
console.log(count);
