import { rename } from 'node:fs/promises';
import { join } from 'node:path';
import { inStep, throwIfAborted } from '@decant/core';
import type { Log } from '../log.ts';
import { checkpointName, UNFINISHED } from './checkpoint-name.ts';
import { Digests, hashOf } from './digests.ts';
import { filesIn } from './files.ts';
import { type Manifest, madeIn, RECORDS, writeManifest } from './manifest.ts';
import type { StoredCheckpoint } from './read-checkpoints.ts';
import type { Inputs, Site, Task } from './task.ts';
import { WorkingFolder } from './working-folder.ts';

export interface SequenceOptions {
  /** The pipeline's. A working folder serves one pipeline. */
  readonly name: string;
  readonly folder: string;
  /** What the first task reads. Called under the lock, after `onLocked`. */
  readonly inputs: () => Promise<Inputs>;
  readonly resume?: boolean;
  readonly scheduled?: boolean;
  /** No checkpoint is reused. */
  readonly force?: boolean;
  /** A replaced checkpoint of a phase (`reuse: 'on resume'`) moves to `previous/` rather than being deleted. */
  readonly keepPrevious?: boolean;
  /** Runs once the folder is locked and known to be this pipeline's, before anything in it is deleted. */
  readonly onLocked?: () => Promise<void>;
  readonly signal?: AbortSignal;
  readonly log: Log;
}

export interface Checkpoint extends StoredCheckpoint {
  readonly isReused: boolean;
  readonly seconds: number;
}

/** What a task left, and a hash of it. */
interface Output {
  readonly files: Inputs;
  readonly digest: string;
}

function mayReuse({ reuse }: Task, { force, resume = false, scheduled }: SequenceOptions): boolean {
  return !force && { always: true, 'unless scheduled': !scheduled, 'on resume': resume, never: false }[reuse];
}

class Sequence {
  readonly #working: WorkingFolder;
  readonly #options: SequenceOptions;
  readonly #signal: AbortSignal;
  readonly #digests: Digests;
  readonly #done: Checkpoint[] = [];

  constructor(working: WorkingFolder, options: SequenceOptions) {
    this.#working = working;
    this.#options = options;
    this.#signal = options.signal ?? new AbortController().signal;
    this.#digests = new Digests(working.database, this.#signal);
  }

  async run(tasks: readonly Task[]): Promise<Checkpoint[]> {
    let output = await this.#measure(await this.#options.inputs());
    for (const task of tasks) {
      output = await this.#advance(task, output).catch((error) => {
        throw inStep(error, task.name);
      });
    }
    await this.#retireTheRest();
    this.#digests.forgetUnused();
    return this.#done;
  }

  async #advance(task: Task, input: Output): Promise<Output> {
    throwIfAborted(this.#signal);
    const started = performance.now();
    const log = this.#options.log.of(task.name);
    const name = checkpointName(this.#done.length, task.name);
    const folder = join(this.#working.path, name);
    const site: Site = {
      folder: join(this.#working.path, UNFINISHED + name),
      digestOf: (path) => this.#digests.ofFile(path),
    };
    const manifest: Manifest = {
      pipeline: this.#options.name,
      task: task.name,
      isPhase: task.reuse === 'on resume',
      recipe: hashOf(await task.recipe(input.files, site)),
      inputs: input.digest,
    };
    // Whatever follows a task that has run is gone by now, so nothing of it is found here.
    const made = mayReuse(task, this.#options) ? await madeIn(this.#working.path) : [];
    const earlier = made.find(({ path }) => path === folder)?.manifest;
    const attempt = made.find(({ path }) => path === site.folder)?.manifest;

    const flaw = earlier && (await task.flawIn?.(join(folder, RECORDS)));
    if (flaw) log.write('info', `Running again, because ${flaw}.`);
    let output = flaw || !earlier ? undefined : await this.#unlessStale(folder, earlier, manifest, log);
    const isReused = output !== undefined;
    if (!output) {
      const continues = task.continues && attempt?.recipe === manifest.recipe;
      await this.#retireTheRest(continues ? [site.folder] : []);
      if (!continues) await this.#working.create(site.folder, manifest);
      const digest = await this.#fill(task, input.files, site, manifest, log);
      await rename(site.folder, folder);
      output = { files: await filesIn(folder), digest };
    }
    const seconds = (performance.now() - started) / 1000;
    log.write('info', isReused ? `Skipped: ${name} is up to date.` : `Made ${name} in ${seconds.toFixed(1)} s.`);
    const checkpoint = { name: task.name, ...output.files, records: join(folder, RECORDS), isReused, seconds };
    this.#done.push(checkpoint);
    await task.landed?.(checkpoint);
    return output;
  }

  async #unlessStale(folder: string, earlier: Manifest, wanted: Manifest, log: Log): Promise<Output | undefined> {
    const stale = (what: string): undefined => void log.write('info', `Running again, because ${what} has changed.`);
    if (earlier.recipe !== wanted.recipe) return stale('the step');
    if (earlier.inputs !== wanted.inputs) return stale('its input');
    const output = await this.#measure(await filesIn(folder));
    return output.digest === earlier.outputs ? output : stale('its output');
  }

  /** Runs a task in its unfinished folder, and gives the hash of what it made. */
  async #fill(task: Task, inputs: Inputs, site: Site, manifest: Manifest, log: Log): Promise<string> {
    const records = join(site.folder, RECORDS);
    let outputs: string | undefined;
    try {
      await task.run({ ...site, inputs, records, signal: this.#signal, log, scratch: () => this.#working.scratch() });
      outputs = await this.#digests.ofFiles(await filesIn(site.folder));
      return outputs;
    } finally {
      await this.#working.clearScratch();
      // Also after a failure, since a command may have emptied its folder. The task's own error matters more.
      await writeManifest(site.folder, { ...manifest, outputs }).catch((error) => {
        if (outputs !== undefined) throw error;
      });
    }
  }

  async #measure(files: Inputs): Promise<Output> {
    return { files, digest: await this.#digests.ofFiles(files) };
  }

  #retireTheRest(spared: readonly string[] = []): Promise<void> {
    const kept = [...this.#done.map(({ folder }) => folder), ...spared];
    return this.#working.retireAllBut(kept, this.#options.keepPrevious ?? false);
  }
}

/** Runs tasks one after another, each on the files of the one before, starting at the first whose checkpoint won't do. */
export async function runSequence(tasks: readonly Task[], options: SequenceOptions): Promise<Checkpoint[]> {
  const working = await WorkingFolder.lock(options.folder);
  try {
    const names = tasks.map((task, index) => checkpointName(index, task.name));
    await working.checkIsFor(options.name, names, options.keepPrevious ?? false);
    await options.onLocked?.();
    return await new Sequence(working, options).run(tasks);
  } finally {
    working.unlock();
  }
}
