import { appendFileSync, lstatSync, mkdirSync, readdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { quote, RunError } from '@decant/core';
import { RECORDS } from '../sequence/manifest.ts';
import type { Work } from '../sequence/task.ts';
import { remove } from '../sequence/working-folder.ts';

const JOURNAL = 'finished-1.ndjson';

/** An input that is done with. Paths are relative. */
interface Finished {
  readonly input: string;
  readonly digest: string;
  readonly outputs: readonly (readonly [path: string, stamp: string])[];
}

/** All but the folders, hidden files and links included. No link is followed. */
function* leavesOf(root: string, below = ''): Generator<string> {
  for (const entry of readdirSync(join(root, below), { withFileTypes: true })) {
    const path = join(below, entry.name);
    if (path === RECORDS) continue;
    if (entry.isDirectory()) yield* leavesOf(root, path);
    else yield path;
  }
}

function stampOf(path: string): string | undefined {
  const stats = lstatSync(path, { bigint: true, throwIfNoEntry: false });
  return stats && `${stats.size}:${stats.mtimeNs}`;
}

/** What the calls of a `multi` have written, gathered in the step's folder, with a journal of which wrote what. */
export class GatheredOutputs {
  readonly #folder: string;
  readonly #journal: string;
  readonly #finished = new Map<string, Finished>();

  private constructor({ folder, records }: Work) {
    this.#folder = folder;
    this.#journal = join(records, JOURNAL);
  }

  /** Keeps of an earlier attempt only the intact outputs of inputs that still have these digests. */
  static async open(work: Work, digests: ReadonlyMap<string, string>): Promise<GatheredOutputs> {
    const gathered = new GatheredOutputs(work);
    for (const entry of gathered.#readJournal()) {
      const isIntact = entry.outputs.every(([path, stamp]) => stampOf(join(work.folder, path)) === stamp);
      if (isIntact && digests.get(entry.input) === entry.digest) gathered.#finished.set(entry.input, entry);
    }
    const entries = [...gathered.#finished.values()];
    writeFileSync(gathered.#journal, entries.map((entry) => `${JSON.stringify(entry)}\n`).join(''));
    await gathered.#removeAllBut(entries.flatMap(({ outputs }) => outputs.map(([path]) => path)));
    return gathered;
  }

  has(input: string): boolean {
    return this.#finished.has(input);
  }

  /** Moves in what a call wrote, to where its input was within its own folder. Synchronous, so that calls take turns. */
  add(input: string, digest: string, from: string): void {
    const outputs = [...leavesOf(from)].map((leaf) => {
      const path = join(dirname(input), leaf);
      const destination = join(this.#folder, path);
      if (stampOf(destination) !== undefined) {
        throw new RunError('ALREADY_EXISTS', `The command wrote ${quote(path)} for another file too.`, {
          dataset: input,
          hint: 'Put {file} in the name of each output.',
        });
      }
      const stamp = stampOf(join(from, leaf)) ?? '';
      mkdirSync(dirname(destination), { recursive: true });
      renameSync(join(from, leaf), destination);
      return [path, stamp] as const;
    });
    const entry: Finished = { input, digest, outputs };
    appendFileSync(this.#journal, `${JSON.stringify(entry)}\n`);
    this.#finished.set(input, entry);
  }

  #readJournal(): Finished[] {
    const lines = readFileSync(this.#journal, { encoding: 'utf8', flag: 'a+' }).split('\n');
    // The last is empty, or was cut short.
    return lines.slice(0, -1).map((line) => JSON.parse(line));
  }

  async #removeAllBut(paths: readonly string[]): Promise<void> {
    const kept = new Set([RECORDS]);
    for (const path of paths) for (let part = path; part !== '.'; part = dirname(part)) kept.add(part);
    const sweep = async (folder: string): Promise<void> => {
      for (const entry of readdirSync(folder, { withFileTypes: true })) {
        const path = join(folder, entry.name);
        const name = relative(this.#folder, path);
        if (!kept.has(name)) await remove(path);
        else if (entry.isDirectory() && name !== RECORDS) await sweep(path);
      }
    };
    await sweep(this.#folder);
  }
}
