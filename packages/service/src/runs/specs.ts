import { posix, relative } from 'node:path';
import { quote, RunError } from '@decant/core';
import { describeMistake, type FoundPipeline, findPipelines } from '@decant/pipeline';
import type { OwnLog } from '../own-log.ts';
import { digestOfSpec } from './pipeline-job.ts';

export interface Spec extends FoundPipeline {
  readonly digest: string;
}

/** The pipelines of the spec folder, as last read. */
export class Specs {
  readonly #folder: string;
  readonly #log: OwnLog;
  #byId: ReadonlyMap<string, Spec> = new Map();
  #readAt = Number.NEGATIVE_INFINITY;
  #reading: Promise<void> | undefined;

  constructor(folder: string, log: OwnLog) {
    this.#folder = folder;
    this.#log = log;
  }

  get all(): Spec[] {
    return [...this.#byId.values()];
  }

  find(id: string): Spec | undefined {
    return this.#byId.get(id);
  }

  /** An id may lack its `./`. */
  named(id: string): Spec {
    const spec = this.find(id) ?? this.find(`./${id}`);
    if (!spec) throw new RunError('NOT_FOUND', `There is no pipeline ${quote(id)}.`);
    return spec;
  }

  /** All that it depends on, however indirectly. */
  ancestorsOf({ dependencies }: Spec): Set<string> {
    const ancestors = new Set(dependencies);
    for (const id of ancestors) for (const next of this.find(id)?.dependencies ?? []) ancestors.add(next);
    return ancestors;
  }

  /** Its file has a mistake, so what is missing from it may not be meant to go. */
  isInDoubt(id: string): boolean {
    return this.all.some((spec) => spec.mistakes.length > 0 && posix.dirname(spec.id) === posix.dirname(id));
  }

  /** Reads the folder again, unless it was read within so many milliseconds. */
  async refresh(age: number): Promise<void> {
    if (performance.now() - this.#readAt < age) return;
    // A reading that is under way may have passed the file before it was edited.
    if (age === 0) await this.#reading;
    this.#reading ??= this.#read().finally(() => {
      this.#reading = undefined;
      this.#readAt = performance.now();
    });
    await this.#reading;
  }

  async #read(): Promise<void> {
    const byId = new Map<string, Spec>();
    const told = new Set(this.all.flatMap(({ mistakes }) => mistakes.map(({ message }) => message)));
    for (const found of await findPipelines(this.#folder)) {
      for (const mistake of found.mistakes) if (!told.has(mistake.message)) this.#log('warn', describeMistake(mistake));
      const mistakes = found.mistakes.map((mistake) => ({ ...mistake, file: relative(this.#folder, mistake.file) }));
      byId.set(found.id, { ...found, mistakes, digest: await digestOfSpec(this.#folder, found.id) });
    }
    this.#byId = byId;
  }
}
