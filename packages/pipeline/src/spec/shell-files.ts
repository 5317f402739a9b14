// The files of a shell step, as the tables of the steps after it.
import { relative } from 'node:path';
import type { FieldType, ReadOptions, SourceStream } from '@decant/core';
import type { Graph } from '../graph/graph.ts';
import { type Inputs, sourceOfFiles } from '../sequence/index.ts';
import { Layouts } from '../sequence/layouts.ts';
import { PART_NUMBER } from '../shell/split-file.ts';
import { type Package, pathFor, type Resource, withAdded } from './package.ts';

/** The types of a table's fields, by their names. */
export type Types = ReadonlyMap<string, FieldType>;

export interface ShellFiles extends Inputs {
  /** The tables that went into the shell steps, by the stems of their files. */
  readonly given: ReadonlyMap<string, Types>;
  /** One of the steps was `split`. */
  readonly areParts: boolean;
}

/** CSV can't show these: the text `123` would come back as a number, `N/A` as null, and NaN or an object as text. */
const UNSEEN_IN_CSV: readonly (FieldType | undefined)[] = ['string', 'float', 'json', 'binary'];

export function withoutExtension(name: string): string {
  return name.replace(/(\.\w+)?(\.gz)?$/, '');
}

/**
 * How to read these files, from what is known of those that went in: their layout, and for delimited text the types of
 * the table of that stem, or else those on which all agree.
 */
export async function readOptionsFor(
  { folder, files, given }: ShellFiles,
  open: (options: ReadOptions) => SourceStream,
  wanted: ReadOptions,
  stem = '',
): Promise<ReadOptions> {
  const options = { ...(await (await Layouts.of(folder)).sharedBy(files)), ...wanted };
  if (given.size === 0 || options.schema !== undefined) return options;
  const start = open({ ...options, limit: 1 });
  try {
    await start.initialize();
    const own = given.get(stem);
    const tables = own ? [own] : [...given.values()];
    const pins = (start.facts.dialect ? start.fields : []).flatMap(({ name }) => {
      const [type, other] = new Set(tables.flatMap((types) => types.get(name) ?? []));
      return other === undefined && UNSEEN_IN_CSV.includes(type) ? [[name, type]] : [];
    });
    return { ...options, types: { ...Object.fromEntries(pins), ...options.types } };
  } catch {
    // The file may be no table, which is an error only if a step reads it.
    return options;
  } finally {
    await start.close();
  }
}

/** The files as one table. */
export async function sourceOfShellFiles(
  files: ShellFiles,
  options: ReadOptions = {},
  stem?: string,
): Promise<SourceStream> {
  const open = (settings: ReadOptions): SourceStream => sourceOfFiles(files, settings);
  return open(await readOptionsFor(files, open, options, stem));
}

/** A table for each file. The parts of one file are one table again, for a part alone may suggest other types. */
export async function packageOfFiles(
  files: ShellFiles,
  properties: Package['properties'],
  graph: Graph,
  step: string,
): Promise<Package> {
  const wholes = new Map<string, string[]>();
  for (const file of files.files) {
    const name = relative(files.folder, file);
    const whole = files.areParts ? name.replace(PART_NUMBER, '') : name;
    if (!wholes.get(whole)?.push(file)) wholes.set(whole, [file]);
  }
  const added: Omit<Resource, 'name'>[] = [];
  for (const [whole, parts] of wholes) {
    const name = withoutExtension(whole);
    const source = await sourceOfShellFiles({ ...files, files: parts }, {}, name);
    added.push({ descriptor: { name, path: pathFor(name) }, rows: graph.step(source, [], step) });
  }
  return { ...withAdded({ properties, resources: [] }, added), isOfFiles: true };
}
