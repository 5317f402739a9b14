// The files of a shell step, as the tables of the steps after it.
import { relative } from 'node:path';
import type { Graph } from '../graph/graph.ts';
import { type CommandFiles, sourceOfShellFiles } from '../shell/read-back.ts';
import { PART_NUMBER } from '../shell/split-file.ts';
import { type Package, pathFor, type Resource, withAdded } from './package.ts';

export interface ShellFiles extends CommandFiles {
  /** One of the steps was `split`. */
  readonly areParts: boolean;
}

export function withoutExtension(name: string): string {
  return name.replace(/(\.\w+)?(\.gz)?$/, '');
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
