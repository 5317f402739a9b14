// The small JSON files that phases keep beside their data.
import { readVersioned, writeVersioned } from '../sequence/versioned-file.ts';

const VERSION = 1;

export function store(path: string, content: object): Promise<void> {
  return writeVersioned(path, VERSION, content);
}

/** Nothing, if there is no such file. */
export function stored<Content>(path: string): Promise<Content | undefined> {
  return readVersioned(path, VERSION, {
    damaged: 'The file is damaged.',
    otherVersion: 'Another version of Decant wrote the file.',
    hint: 'To start afresh, delete the working folder.',
  });
}
