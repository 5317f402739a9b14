import { formatNamed, quote, RunError } from '@decant/core';
import { formatOfName, stemOf } from '../choose-format.ts';

/** A folder's file names by dataset name: the name without its extension, unless two files share that. */
export function datasetFiles(fileNames: readonly string[]): Map<string, string> {
  const names = fileNames.filter((name) => !name.startsWith('.') && formatOfName(name) !== undefined).sort();
  const uses = new Map<string, number>();
  for (const name of names) uses.set(stemOf(name), (uses.get(stemOf(name)) ?? 0) + 1);
  return new Map(names.map((name) => [uses.get(stemOf(name)) === 1 ? stemOf(name) : name, name]));
}

/** The file that holds a dataset, or would. A new one is CSV unless `format` says otherwise. */
export function fileNameOf(files: ReadonlyMap<string, string>, dataset = '', format?: string): string {
  if (dataset === '' || /^\.|[/\\\0]/.test(dataset)) {
    throw new RunError('INVALID_OPTION', `${quote(dataset)} can't be the name of a file in a folder.`, {
      hint: 'Name the target file itself.',
    });
  }
  const known = files.get(dataset);
  if (known !== undefined && (format === undefined || formatOfName(known) === formatNamed(format))) return known;
  return formatOfName(dataset) ? dataset : dataset + (formatNamed(format ?? 'csv').extensions[0] ?? '.csv');
}
