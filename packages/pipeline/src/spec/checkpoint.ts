// A package in a checkpoint: a file for each table, and the descriptor among the records.

import { createReadStream } from 'node:fs';
import { readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { distinctNames, Endpoint, parseJson, RunError, stringifyJson } from '@decant/core';
import { type Descriptor, isLocal } from '../executor/descriptor.ts';
import { type RawRows, readRows } from '../executor/rows.ts';
import type { Graph } from '../graph/graph.ts';
import type { Checkpoint } from '../sequence/run-sequence.ts';
import type { Work } from '../sequence/task.ts';
import type { Types } from '../shell/read-back.ts';
import { packageOf } from './executor-step.ts';
import { declaredFields, descriptorOf, fileNameFor, hasRows, type Package, settle, withChanged } from './package.ts';
import { type ShellFiles, withoutExtension } from './shell-files.ts';
import { withMarks, withoutMarks } from './variables.ts';

const VERSION = 1;
const RECORD = 'package.json';

interface Stored {
  readonly version: number;
  readonly descriptor: Descriptor;
  /** One for each local resource. */
  readonly files: readonly string[];
}

interface Setting {
  readonly graph: Graph;
  /** The step that errors and time are put down to. */
  readonly name: string;
  /** The variables that may have got into the descriptor. The checkpoint must be stale once any of them changes. */
  readonly variables: ReadonlyMap<string, string>;
}

export type Landed = Pick<Checkpoint, 'folder' | 'records'>;

/** CSV is for a shell step to read, and NDJSON for `readPackage`. */
export async function writePackage(
  incoming: Package,
  format: 'csv' | 'ndjson',
  work: Work,
  { graph, name, variables }: Setting,
): Promise<void> {
  const pack = await withChanged(incoming, incoming.resources.filter(hasRows), (table) => settle(table, graph));
  const tables = pack.resources.filter(hasRows);
  const files = distinctNames(tables.map((table) => fileNameFor(table.name))).map((stem) => `${stem}.${format}`);
  for (const [index, { rows }] of tables.entries()) {
    graph.write(rows, { endpoint: Endpoint.at(join(work.folder, files[index])), settings: {} }, name);
  }
  const stored = { version: VERSION, descriptor: withMarks(descriptorOf(pack), variables), files };
  await writeFile(join(work.records, RECORD), `${stringifyJson(stored, '  ')}\n`);
}

async function readStored({ folder, records }: Landed, variables: Setting['variables']): Promise<Stored> {
  const stored = parseJson(await readFile(join(records, RECORD), 'utf8')) as unknown as Stored;
  if (stored.version === VERSION)
    return { ...stored, descriptor: withoutMarks(stored.descriptor, variables) as Descriptor };
  throw new RunError('UNSUPPORTED', 'Another version of Decant made this checkpoint.', {
    dataset: folder,
    hint: 'Delete it.',
  });
}

export async function readPackage(checkpoint: Landed, { graph, name, variables }: Setting): Promise<Package> {
  const { descriptor, files } = await readStored(checkpoint, variables);
  const tables = files.map(
    (file): RawRows =>
      () =>
        readRows(createReadStream(join(checkpoint.folder, file)), file),
  );
  return packageOf({ descriptor, tables }, { graph, name });
}

/** What goes round shell steps: the package's own properties, and the types of the tables that they were given. */
export async function readBypassing(
  checkpoint: Landed,
  variables: Setting['variables'],
): Promise<Pick<Package, 'properties'> & Pick<ShellFiles, 'given'>> {
  const { descriptor, files } = await readStored(checkpoint, variables);
  const { resources, ...properties } = descriptor;
  const given = new Map<string, Types>();
  for (const [index, { schema }] of resources.filter(isLocal).entries()) {
    const fields = schema ? await declaredFields(schema) : [];
    given.set(withoutExtension(files[index]), new Map(fields.map(({ name, type }) => [name, type])));
  }
  return { properties, given };
}
