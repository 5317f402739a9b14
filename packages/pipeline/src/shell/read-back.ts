// Reading what commands have left, as the tables that went into them were.
import type { FieldType, ReadOptions, SourceStream } from '@decant/core';
import { filesIn, sourceOfFiles } from '../sequence/files.ts';
import { Layouts } from '../sequence/layouts.ts';
import type { Inputs, Work } from '../sequence/task.ts';

/** The types of a table's fields, by their names. */
export type Types = ReadonlyMap<string, FieldType>;

export interface CommandFiles extends Inputs {
  /** The tables that went into the shell steps, by the stems of their files. */
  readonly given: ReadonlyMap<string, Types>;
}

/** CSV can't show these: the text `123` would come back as a number, `N/A` as null, and NaN or an object as text. */
const UNSEEN_IN_CSV: readonly (FieldType | undefined)[] = ['string', 'float', 'json', 'binary'];

/**
 * How to read these files, from what is known of those that went in: their layout, and for delimited text the types of
 * the table of that stem, or else those on which all agree.
 */
export async function readOptionsFor(
  { folder, files, given }: CommandFiles,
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
  files: CommandFiles,
  options: ReadOptions = {},
  stem?: string,
): Promise<SourceStream> {
  const open = (settings: ReadOptions): SourceStream => sourceOfFiles(files, settings);
  return open(await readOptionsFor(files, open, options, stem));
}

/** Once they are written, so that whatever reads them again need not guess where their rows are. */
export async function noteLayouts({ folder, records }: Pick<Work, 'folder' | 'records'>): Promise<void> {
  const layouts = new Layouts();
  for (const file of (await filesIn(folder)).files) await layouts.addWritten(file);
  await layouts.save(records);
}
