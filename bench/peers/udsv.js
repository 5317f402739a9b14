import { createReadStream } from 'node:fs';
import { inferSchema, initParser } from 'udsv';

/** Streams a CSV file through uDSV, with the types that it infers from the first chunk. `take` gets each chunk's rows. */
export async function readWithUdsv(path, kind, take) {
  let parser;
  let rows = [];
  const collect = (row) => void rows.push(row);
  const flush = async () => {
    if (rows.length > 0) await take(rows, parser.schema.cols);
    rows = [];
  };
  for await (const text of createReadStream(path, 'utf8')) {
    parser ??= initParser(inferSchema(text));
    parser.chunk(text, parser[kind], collect);
    await flush();
  }
  parser.end();
  await flush();
}
