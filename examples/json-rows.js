// A format whose first line is its fields, and each further line a row, all as JSON.
import { createInterface } from 'node:readline';
import { Readable } from 'node:stream';
import { stringifyJson } from 'decant';
import { parseJson, printable, rawBatchOf, registerFormat } from 'decant/adapter';

const BATCH_ROWS = 1000;

async function* linesOf(bytes) {
  const input = Readable.from(bytes.chunks());
  try {
    for await (const line of createInterface({ input, crlfDelay: Infinity })) yield parseJson(line);
  } finally {
    input.destroy();
  }
}

async function fieldsOf(bytes) {
  for await (const fields of linesOf(bytes)) return fields;
  return [];
}

// With no control character left raw, nothing but the line feed can end a line.
const lineOf = (value) => `${printable(stringifyJson(value))}\n`;

registerFormat({
  name: 'rows',
  extensions: ['.rows'],

  async read(bytes) {
    const fields = await fieldsOf(bytes);
    const names = fields.map(({ name }) => name);
    async function* batches() {
      const rows = [];
      let count = -1;
      const flush = () => rawBatchOf(names, rows, count - rows.length + 1);
      for await (const row of linesOf(bytes)) {
        if (count++ < 0 || rows.push(row) < BATCH_ROWS) continue;
        yield flush();
        rows.length = 0;
      }
      yield flush();
    }
    return { fields, batches };
  },

  async write(output, request, existing) {
    const fields = existing ? await fieldsOf(existing) : request.fields.map(({ name, type }) => ({ name, type }));
    for await (const chunk of existing?.chunks() ?? [Buffer.from(lineOf(fields))]) await output.write(chunk);
    return {
      fields,
      write: (batch) => output.write(Buffer.from(batch.rows().map(lineOf).join(''))),
      finish: async () => {},
    };
  },
});
