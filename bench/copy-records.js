import { source, target } from 'decant';

const [from, to, fields] = process.argv.slice(2);
const input = source(from);
await input.initialize();
const output = target(to, fields ? { fields: input.fields } : {});
for await (const record of input.records()) await output.append(record);
await output.commit();
