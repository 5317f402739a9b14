import { existsSync } from 'node:fs';
import { readdir, realpath, stat } from 'node:fs/promises';
import { basename, dirname, join, resolve, sep } from 'node:path';
import {
  Endpoint,
  type ReadOptions,
  type ReadRequest,
  RunError,
  SourceStream,
  singleTableEndpoint,
  type Table,
} from '@decant/core';
import { fileDriver, inNameOrder, isGlob, matchesOf, readFiles, realPathOf, unlessMissing } from '@decant/io';
import { isCheckpointName } from './checkpoint-name.ts';
import { Layouts } from './layouts.ts';
import type { Inputs } from './task.ts';

/** Python makes its folder beside a script's imports, during the first run. */
const OF_TOOLS = ['node_modules', '__pycache__'];

async function* walk(folder: string, skips: (path: string) => boolean, above: string[] = []): AsyncGenerator<string> {
  const real = await realpath(folder);
  if (above.includes(real)) return;
  for (const entry of await readdir(folder, { withFileTypes: true })) {
    const path = join(folder, entry.name);
    if (entry.name.startsWith('.') || skips(path)) continue;
    if (entry.name.includes('\ufffd') && !existsSync(path)) {
      throw new RunError('UNSUPPORTED', "The file's name is not UTF-8.", { dataset: path, hint: 'Rename it.' });
    }
    const kind = entry.isSymbolicLink() ? await stat(path).catch(unlessMissing) : entry;
    if (kind?.isDirectory()) yield* walk(path, skips, [...above, real]);
    else if (kind?.isFile()) yield path;
  }
}

/** The files in a folder and below it, without hidden ones. */
export async function filesIn(folder: string, skips: (path: string) => boolean = () => false): Promise<Inputs> {
  const files: string[] = [];
  for await (const path of walk(folder, skips)) files.push(path);
  return { folder, files: inNameOrder(files) };
}

export function isWithin(folder: string, path: string): boolean {
  return `${path}${sep}`.startsWith(join(folder, sep));
}

export interface InitialFilesOptions {
  /** The pipeline's own file. */
  readonly script?: string;
  readonly workingFolder?: string;
}

/** A file, the matches of a glob, or the files of a folder, without what belongs to the pipeline itself. */
export async function initialFiles(location: string, options: InitialFilesOptions = {}): Promise<Inputs> {
  const stats = await stat(location).catch(unlessMissing);
  if (stats?.isFile()) return { folder: dirname(resolve(location)), files: [resolve(location)] };

  const script = options.script && (await realPathOf(options.script));
  const working = options.workingFolder && (await realPathOf(options.workingFolder));
  const isOwn = (path: string, root: string): boolean => {
    if (path === script) return true;
    if (!working || !isWithin(working, path)) return false;
    // A working folder that holds the input too is not left out as a whole.
    return !isWithin(working, root) || isCheckpointName(path.slice(working.length + 1).split(sep)[0]);
  };
  if (stats?.isDirectory()) {
    const root = await realpath(location);
    return filesIn(root, (path) => OF_TOOLS.includes(basename(path)) || isOwn(path, root));
  }
  if (stats) throw new RunError('UNSUPPORTED', 'It is neither a file nor a folder.', { dataset: location });
  if (!isGlob(location)) throw new RunError('NOT_FOUND', 'There is no such file or folder.', { dataset: location });

  let base = location;
  while (isGlob(base) && !existsSync(base)) base = dirname(base);
  const root = await realPathOf(base);
  const files: string[] = [];
  for (const match of await matchesOf(location)) {
    const path = join(await realpath(dirname(match)), basename(match));
    if (!isOwn(path, root)) files.push(path);
  }
  if (files.length === 0) throw new RunError('NOT_FOUND', 'No file matches.', { dataset: location });
  let folder = root;
  while (!files.every((path) => isWithin(folder, path))) folder = dirname(folder);
  return { folder, files: inNameOrder(files) };
}

/** The files as one table, with their fields united by name. No character of a name has any meaning. */
export function sourceOfFiles({ folder, files }: Inputs, options: ReadOptions = {}): SourceStream {
  if (files.length === 0) throw new RunError('NOT_FOUND', 'There is no file to read.', { dataset: folder });
  const [address] = files;
  const read = async (request: ReadRequest): Promise<Table> => {
    const layouts = await Layouts.of(folder);
    return readFiles(files, request, layouts.read.bind(layouts));
  };
  const endpoint =
    files.length > 1
      ? singleTableEndpoint(folder, { read })
      : new Endpoint(async () => ({
          connection: await fileDriver.connect({ address, label: address }, options.format),
          label: address,
        }));
  return new SourceStream(endpoint, options);
}
