import { createReadStream, createWriteStream } from 'node:fs';
import { join } from 'node:path';
import { pipeline as pipe } from 'node:stream/promises';
import {
  DecantError,
  messageOf,
  type Notice,
  quote,
  RunError,
  type SourceLike,
  SourceStream,
  source,
} from '@decant/core';
import type { StepStats } from '../graph/meter.ts';
import type { Operator } from '../graph/operator.ts';
import type { GraphOptions } from '../graph/run-state.ts';
import type { Shared } from '../graph/shared.ts';
import type { Inputs, Site, Task, Work } from '../sequence/task.ts';
import { noteLayouts } from '../shell/read-back.ts';
import { EVENTS_FILE, EventFile } from './event-file.ts';
import { fingerprint } from './fingerprint.ts';
import type { OutputsFolder } from './outputs-folder.ts';
import type { Phase } from './phase.ts';
import type { PhaseCode } from './phase-code.ts';
import { type PhaseEnds, runPhase } from './run-phase.ts';
import { type SavedAt, type SaveFormat, savedSource, saveTable } from './saved-table.ts';
import { restoreVars, VarChanges } from './saved-vars.ts';
import { filesOf, readingOf } from './source-copy.ts';
import { store, stored } from './stored.ts';

/** What a checkpoint keeps of its phase, beside the tables. */
export interface PhaseRecord {
  /** The name of its output, if it has one. */
  readonly file?: string;
  readonly headers: Readonly<Record<string, string>>;
  readonly vars: Readonly<Record<string, string>>;
  readonly steps: readonly StepStats[];
  readonly notices: readonly Notice[];
  /** Why it can't stand in for running the phase. */
  readonly flaw?: string;
}

export function phaseRecordIn(records: string): Promise<PhaseRecord | undefined> {
  return stored(join(records, 'phase.json'));
}

export function outputAt({ folder, records }: Pick<Work, 'folder' | 'records'>, file: string): SavedAt {
  return { file: join(folder, file), notes: join(records, 'output') };
}

/** What the phases of one run have in common. */
export interface PhaseRun {
  readonly options: GraphOptions & { readonly shared: Shared };
  readonly format: SaveFormat;
  readonly folder: OutputsFolder;
  readonly code: PhaseCode;
}

export interface PhaseSetting {
  readonly reuse: Task['reuse'];
  readonly hasOutput: boolean;
  readonly feedsCommand: boolean;
  /** How it reads what came before it. */
  input(inputs: Inputs): Operator | undefined;
}

export class PhaseTask implements Task {
  readonly name: string;
  readonly reuse: Task['reuse'];
  /** Once it has landed. */
  record: PhaseRecord | undefined;
  #saved: SavedAt | undefined;
  readonly #phase: Phase;
  readonly #setting: PhaseSetting;
  readonly #run: PhaseRun;

  constructor(phase: Phase, setting: PhaseSetting, run: PhaseRun) {
    this.name = phase.name;
    this.reuse = setting.reuse;
    this.#phase = phase;
    this.#setting = setting;
    this.#run = run;
  }

  /** What it shows at the top of the working folder. */
  get files(): string[] {
    const extras = this.#phase.options.outputs?.map((name) => `${name}.${this.#run.format}`) ?? [];
    return [...(this.#file === undefined ? [] : [this.#file]), ...extras];
  }

  get saved(): SavedAt {
    if (this.#saved) return this.#saved;
    throw new RunError('INVALID_STATE', `The phase ${quote(this.name)} has no output yet.`);
  }

  async recipe(_: Inputs, site: Site): Promise<string> {
    const { layout, options } = this.#phase;
    const { shared, onError } = this.#run.options;
    const named = [...(options.sources ?? []), ...layout.nodes.flatMap(({ operator }) => operator?.sources ?? [])];
    const sources: unknown[] = [];
    for (const each of named)
      sources.push(await describeSource((typeof each === 'string' && shared.locations.get(each)) || each, site));
    return fingerprint([
      this.#run.code.hashOf(this.#phase),
      this.files,
      this.#setting.feedsCommand,
      onError,
      shared.vars,
      sources,
    ]);
  }

  async flawIn(records: string): Promise<string | undefined> {
    const record = await phaseRecordIn(records);
    return record ? record.flaw : 'its records are gone';
  }

  async run(work: Work): Promise<void> {
    const phase = this.#phase;
    const { options, format } = this.#run;
    const file = this.#file;
    const events = new EventFile(join(work.records, EVENTS_FILE), phase.name);
    const changes = new VarChanges(options.shared.vars);
    const ends: PhaseEnds = {
      input: this.#setting.input(work.inputs),
      save: file === undefined ? undefined : (table, signal) => saveTable(table, outputAt(work, file), format, signal),
      saveExtra: (name, table) => saveTable(table, this.#extraAt(work.records, name), format, work.signal),
    };
    try {
      const outcome = await runPhase(phase, ends, {
        ...options,
        phase: phase.isImplicit ? undefined : phase.name,
        onError: phase.options.onError ?? options.onError ?? (phase.isImplicit ? 'stop' : 'collect'),
        onEvent(event) {
          events.add(event);
          options.onEvent?.(event);
        },
      });
      if (this.#setting.feedsCommand && format === 'csv') await noteLayouts(work);
      const { vars, unsaved } = changes.conclude();
      const reader = await this.#run.code.affectedBy(phase);
      const flaw =
        (unsaved && `the variable ${quote(unsaved)} can't be saved`) ??
        (reader && `it changes something that ${quote(reader.name)} uses, other than through the context`);
      await store(join(work.records, 'phase.json'), { file, vars, flaw, ...outcome } satisfies PhaseRecord);
      events.flush();
    } catch (error) {
      events.addLine('error', `The phase failed. ${messageOf(error)}`);
      events.flush();
      await this.#showEvents(work.records);
      if (error instanceof DecantError && !phase.isImplicit) error.where.phase = phase.name;
      throw error;
    }
  }

  async landed(checkpoint: Pick<Work, 'folder' | 'records'> & { isReused: boolean }): Promise<void> {
    const { folder, options, format } = this.#run;
    this.record = await phaseRecordIn(checkpoint.records);
    if (checkpoint.isReused) restoreVars(this.record?.vars ?? {}, options.shared.vars);
    await this.#showEvents(checkpoint.records);
    if (this.#file !== undefined) {
      this.#saved = outputAt(checkpoint, this.#file);
      await folder.show(this.#saved.file, this.#file);
    }
    for (const name of this.#phase.options.outputs ?? []) {
      const at = this.#extraAt(checkpoint.records, name);
      await folder.show(at.file, `${name}.${format}`);
      options.shared.locations.set(name, await savedSource(at));
    }
  }

  get #file(): string | undefined {
    return this.#setting.hasOutput ? `${this.name}_output.${this.#run.format}` : undefined;
  }

  /** Among the records, so that a command which follows gets only the main output. */
  #extraAt(records: string, name: string): SavedAt {
    return { file: join(records, `extra-${name}.${this.#run.format}`), notes: join(records, `notes-${name}`) };
  }

  #showEvents(records: string): Promise<void> {
    const all = createWriteStream(join(this.#run.folder.path, EVENTS_FILE), { flags: 'a' });
    return pipe(createReadStream(join(records, EVENTS_FILE)), all);
  }
}

/** A file goes by its content. Of a database or a URL, only the location can be known without reading it all. */
async function describeSource(from: SourceLike, site: Site): Promise<unknown> {
  const stream = from instanceof SourceStream ? from : source(from);
  const digests: string[] = [];
  for (const file of await filesOf(stream)) digests.push(await site.digestOf(file));
  return [stream, await readingOf(stream), digests];
}
