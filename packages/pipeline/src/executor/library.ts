// What an executor in JavaScript or TypeScript imports, as `decant/executor`.

import { pipeline } from 'node:stream/promises';
import { acceptValue, type DataRecord, type JsonObject, parseJson, stringifyJson } from '@decant/core';
import { iteratorOf } from '../iterator-of.ts';
import { type Descriptor, isLocal, type ResourceDescriptor } from './descriptor.ts';
import { WireReader } from './wire-reader.ts';

export { Decimal } from '@decant/core';
export type { Descriptor, ResourceDescriptor };

type Several<Item> = Iterable<Item> | AsyncIterable<Item>;

/** The rows of one table. They can be read once. */
export interface Rows extends AsyncIterable<DataRecord> {
  /** Its entry in the descriptor. */
  readonly spec: ResourceDescriptor;
}

/** What an executor is given. */
export interface Ingested<Parameters> {
  readonly parameters: Parameters;
  readonly descriptor: Descriptor;
  /** One for each local resource. */
  readonly resources: Rows[];
}

const CHUNK_LENGTH = 1 << 16;

let incoming: WireReader | undefined;

/** Written out, because a generator takes several turns for each row. */
function recordsIn(chunks: AsyncGenerator<Buffer>): AsyncIterableIterator<DataRecord> {
  let lines: string[] = [];
  let used = 0;
  let reading: Promise<boolean | undefined> | undefined;
  const read = async (): Promise<boolean | undefined> => {
    const { done, value } = await chunks.next();
    [lines, used, reading] = [done ? [] : value.toString('utf8', 0, value.length - 1).split('\n'), 0, undefined];
    return done;
  };
  const next = async (): Promise<IteratorResult<DataRecord>> => {
    while (used === lines.length) {
      reading ??= read();
      if (await reading) return { done: true, value: undefined };
    }
    return { done: false, value: parseJson(lines[used++]) as JsonObject };
  };
  return iteratorOf(next, () => {
    used = lines.length;
    return chunks.return(undefined);
  });
}

/** Reads the step's parameters and the descriptor. The first step of a pipeline gets one with no resources. */
export async function ingest<Parameters = JsonObject>(): Promise<Ingested<Parameters>> {
  const reader = new WireReader(process.stdin);
  incoming = reader;
  const descriptor = (await reader.descriptor()) ?? { resources: [] };
  const resources = descriptor.resources
    .filter(isLocal)
    .map((spec, index) => Object.assign(recordsIn(reader.table(index)), { spec }));
  return { parameters: parseJson(process.argv[2] ?? '{}') as Parameters, descriptor, resources };
}

function isPlainValue(value: unknown): boolean {
  if (typeof value === 'number') return Number.isFinite(value) && !Object.is(value, -0);
  return value === null || typeof value === 'string' || typeof value === 'boolean';
}

function isPlainRow(row: object): boolean {
  if (row?.constructor !== Object) return false;
  for (const name in row) if (!isPlainValue((row as Record<string, unknown>)[name])) return false;
  return true;
}

function lineOf(row: object): string {
  return `${isPlainRow(row) ? JSON.stringify(row) : stringifyJson(acceptValue(row))}\n`;
}

async function* textOf(descriptor: object, resources: Several<Several<object>>): AsyncGenerator<string> {
  yield `${stringifyJson(descriptor)}\n`;
  for await (const rows of resources) {
    let text = '\n';
    for await (const row of rows) {
      text += lineOf(row);
      if (text.length < CHUNK_LENGTH) continue;
      yield text;
      text = '';
    }
    yield text;
  }
}

/** Writes the descriptor, and then the rows of each of its local resources. */
export async function spew(descriptor: object, resources: Several<Several<object>> = []): Promise<void> {
  await pipeline(textOf(descriptor, resources), process.stdout, { end: false });
  // Input that is left unread would keep the process alive.
  if (incoming) process.stdin.destroy();
}
