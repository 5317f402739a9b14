import { posix } from 'node:path';
import { type ByteSource, DataError, distinctNames, quote, RunError } from '@decant/core';
import type { z } from 'zod';
import {
  checked,
  type Descriptor,
  type Dialect,
  dialectShape,
  pathsOf,
  type Resource,
  readJson,
  type Schema,
  schemaShape,
} from './descriptor.ts';

const TABLE_FORMAT = /^(csv|tsv|tab|ndjson|jsonl|xlsx|xls|ods|parquet)$/;

/** The files beside a descriptor, by their paths from it. Gives nothing for one that is not there. */
export type Files = (path: string) => Promise<ByteSource | undefined>;

export function leavesPackage(path: string): RunError {
  return new RunError(
    'UNSUPPORTED',
    `The path ${quote(path)} leaves the package, or is hidden in it, so it is not read.`,
  );
}

/** The standard allows only relative paths that don't go up and name nothing hidden. */
function pathInside(path: string): string {
  if (/^[a-z][a-z\d+.-]+:\/\//i.test(path)) {
    throw new RunError('UNSUPPORTED', 'The resource refers to a URL, and nothing outside a package is read.', {
      hint: 'If you trust it, use that URL as the source.',
    });
  }
  const isHidden = path.split('/').some((part) => part.startsWith('.') && part !== '.');
  if (isHidden || /^([/~]|[a-z]:)|[\\\0]/i.test(path)) throw leavesPackage(path);
  return posix.normalize(path);
}

export function formatOf(resource: Resource): string {
  const extension = posix.extname((pathsOf(resource)[0] ?? '').replace(/\.gz$/i, ''));
  return (resource.format || extension).replace(/^\./, '').toLowerCase();
}

function isTable(resource: Resource): boolean {
  const { schema, type, profile, data } = resource;
  const isDeclared = schema !== undefined || type === 'table' || profile === 'tabular-data-resource';
  return isDeclared || Array.isArray(data) || TABLE_FORMAT.test(formatOf(resource));
}

/** A descriptor and its files. */
export class Package {
  readonly descriptor: Descriptor;
  /** The resources that are tables, by dataset name. */
  readonly tables: ReadonlyMap<string, Resource>;
  readonly #files: Files;

  constructor(descriptor: Descriptor, files: Files) {
    const tables = descriptor.resources.filter(isTable);
    const names = distinctNames(
      tables.map((table) => table.decant?.name ?? (table.name || posix.parse(pathsOf(table)[0] ?? 'data').name)),
    );
    this.descriptor = descriptor;
    this.tables = new Map(tables.map((table, index) => [names[index], table]));
    this.#files = files;
  }

  async has(path: string): Promise<boolean> {
    return (await this.#files(pathInside(path))) !== undefined;
  }

  async file(path: string): Promise<ByteSource> {
    const file = await this.#files(pathInside(path));
    if (file) return file;
    throw new DataError('BAD_SYNTAX', `The descriptor names ${quote(path)}, but the package has no such file.`);
  }

  schemaOf({ schema }: Resource): Promise<Schema | undefined> {
    return this.#part(schema, schemaShape, 'schema');
  }

  /** The Python library nests what is particular to CSV. */
  async dialectOf({ dialect }: Resource): Promise<Dialect> {
    const found = await this.#part(dialect, dialectShape, 'dialect');
    return { ...found, ...found?.csv };
  }

  /** A part of a resource that is either in the descriptor or in a file of its own. */
  async #part<T>(part: unknown, shape: z.ZodType<T>, what: string): Promise<T | undefined> {
    if (part === undefined) return undefined;
    return checked(shape, typeof part === 'string' ? await readJson(await this.file(part), what) : part, what);
  }
}
