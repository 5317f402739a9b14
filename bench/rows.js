import { source } from 'decant';

let count = 0;
for await (const row of source(process.argv[2]).rows()) if (row.length > 0) count++;
console.log(count);
