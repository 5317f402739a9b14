import { readFileSync } from 'node:fs';
import { Writable } from 'node:stream';
import { fromBytes, fromRecords, pipeline, toStream } from 'decant';

export const csv = (text: string, name = 'in.csv') => fromBytes(text, { name });

export const text = (path: string) => readFileSync(path, 'utf8');

export const numbers = (count: number) => fromRecords(Array.from({ length: count }, (_, n) => ({ n })));

/** A last step that keeps the rows which reach it, as plain objects. */
export function sink() {
  const rows = [];
  const process = (batch) => {
    for (const row of batch) rows.push(Object.fromEntries(Object.entries(row)));
  };
  return { name: 'sink', rows, process };
}

/** What steps write, as text. */
export async function written(steps, options = {}, format = 'csv') {
  const chunks = [];
  const stream = new Writable({ write: (chunk, _, done) => done(void chunks.push(Buffer.from(chunk))) });
  await pipeline([...steps, toStream(stream, { format })]).run({ logLevel: 'silent', ...options });
  return Buffer.concat(chunks).toString();
}

/** A step that makes single rows for ever, or up to `most`, and counts them. */
export function ticker(most = Number.POSITIVE_INFINITY) {
  const step = {
    name: 'ticker',
    made: 0,
    isClosed: false,
    *process() {
      try {
        while (step.made < most) yield [{ n: step.made++ }];
      } finally {
        step.isClosed = true;
      }
    },
  };
  return step;
}
