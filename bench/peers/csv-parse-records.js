import { createReadStream } from 'node:fs';
import { parse } from 'csv-parse';

let count = 0;
for await (const record of createReadStream(process.argv[2]).pipe(parse({ columns: true }))) if (record.id) count++;
console.log(count);
