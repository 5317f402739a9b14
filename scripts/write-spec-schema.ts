// Writes the JSON Schema of spec files. Run it with `npx tsx` after changing a step's parameters.
import { writeFileSync } from 'node:fs';
import { specJsonSchema } from '../packages/pipeline/src/spec/json-schema.ts';

writeFileSync('pipeline-spec.schema.json', `${JSON.stringify(specJsonSchema(), null, 2)}\n`);
