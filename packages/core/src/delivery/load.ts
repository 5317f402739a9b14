import { throwIfAborted, unlessAborted } from '../abort.ts';
import type { BadCell } from '../batch/bad-row.ts';
import type { Batch } from '../batch/batch.ts';
import { checkChoice } from '../check-options.ts';
import type { Stage, WriteRequest } from '../contracts/driver.ts';
import type { SharedStage } from '../contracts/parts.ts';
import { batchFitterFor } from '../conversion/fit-batch.ts';
import { DataError, inDataset, RunError } from '../errors.ts';
import { checkFields, type Field, indexOfField, listNames, namesOf, withPrimaryKey } from '../field.ts';
import type { Notify } from '../notice.ts';
import { WRITE_MODES, type WriteMode } from '../options.ts';
import { type Link, labelOf } from '../streams/endpoint.ts';
import type { Turns } from '../turns.ts';
import { quote } from '../wording.ts';
import type { CommitGroup } from './commit-group.ts';
import { alreadyExists, type Destination, datasetOf } from './destination.ts';
import { RowLedger } from './row-ledger.ts';
import { StageFitter } from './stage-fitter.ts';

export interface LoadContext {
  readonly group: CommitGroup;
  readonly notify: Notify;
  readonly signal?: AbortSignal;
}

/** What a dry run found that a load would do. */
export interface LoadPlan {
  readonly target: string;
  readonly mode: WriteMode;
  readonly exists: boolean;
  /** What the store would run, if it runs statements. */
  readonly statements: readonly string[];
}

interface OpenStage {
  readonly stage: Stage;
  readonly turns: Turns;
  readonly fitter: StageFitter;
}

/** The error comes with the target's name, so it has to say that the rows are what lacks the field. */
function withKey(fields: readonly Field[], key: readonly string[]): Field[] {
  for (const name of key)
    indexOfField(namesOf(fields), name, `The rows have no field ${quote(name)}, which the key needs.`);
  return withPrimaryKey(fields, key);
}

/** The writing of one dataset, from the check that it may be written up to its last row. */
export class Load {
  readonly label: string;
  rowCount = 0;
  readonly #to: Destination;
  readonly #link: Link;
  readonly #dataset: string | undefined;
  readonly #context: LoadContext;
  readonly #ledger = new RowLedger();
  #exists = false;
  #hasRetained = false;
  #open: OpenStage | undefined;

  private constructor(to: Destination, link: Link, dataset: string | undefined, context: LoadContext) {
    this.#to = to;
    this.#link = link;
    this.#dataset = dataset;
    this.#context = context;
    this.label = labelOf(link, dataset);
  }

  /** Connects and checks the mode, so that a refusal comes before the source is read. */
  static async connect(to: Destination, sourceName: string | undefined, context: LoadContext): Promise<Load> {
    const { mode, deleteMissing } = to.settings;
    checkChoice('mode', mode, WRITE_MODES);
    if (deleteMissing && mode !== 'upsert')
      throw new RunError('INVALID_OPTION', '--delete-missing needs --mode upsert.');
    const link = await to.endpoint.acquire();
    try {
      const load = new Load(to, link, datasetOf(to, link, sourceName), context);
      await load.#guarded(load.#check());
      return load;
    } catch (error) {
      await to.endpoint.release();
      throw error;
    }
  }

  get fields(): readonly Field[] {
    return this.#opened.stage.fields;
  }

  /** That of its store. */
  get identity(): string {
    return this.#link.connection.identity;
  }

  /** Nothing that exists, and nothing that was declared, limits its values. */
  get takesGuess(): boolean {
    const { connection } = this.#link;
    const { mode = 'create', fields, format } = this.#to.settings;
    const isNew = mode === 'create' || (mode === 'replace' && !connection.holdsMany);
    return isNew && !fields && (connection.takesGuess?.(format) ?? false);
  }

  /** It would have to be created, and its store has no dataset without fields. */
  get needsFields(): boolean {
    return !this.#exists && !this.#link.connection.needsNoFields;
  }

  replaces(dataset: string | undefined): boolean {
    return this.#to.settings.mode === 'replace' && this.#dataset === dataset;
  }

  /** The type as which a field of the rows is stored. */
  typeOf(name: string): Field['type'] | undefined {
    return this.#open?.fitter.typeOf(name);
  }

  get isAbandoned(): boolean {
    return this.#open?.stage.isAbandoned ?? false;
  }

  async plan(fields: readonly Field[]): Promise<LoadPlan> {
    const request = this.#request(fields);
    const statements = await this.#guarded(this.#link.connection.plan?.(request) ?? Promise.resolve([]));
    return { target: this.label, mode: request.mode, exists: this.#exists, statements };
  }

  async stage(fields: readonly Field[], metadata?: WriteRequest['metadata']): Promise<void> {
    try {
      const declared = this.#to.settings.fields;
      const request = { ...this.#request(declared ?? fields), metadata };
      const { transaction, turns } = this.#context.group.join(this.#link.connection, this.#dataset, this.label);
      const stage = await turns.take(() => transaction.stage(request));
      this.#open = { stage, turns, fitter: new StageFitter(stage, fields, declared) };
    } catch (error) {
      // A store's library has its own error for a signal.
      throwIfAborted(this.#context.signal);
      throw inDataset(error, this.label);
    }
  }

  /** The batch as the stage wants it. Cells that it can't hold are added to `badCells`. */
  fit(batch: Batch, badCells: BadCell[]): Batch {
    const { fitted, misfits } = this.#opened.fitter.fit(batch);
    for (const cell of misfits) badCells.push({ ...cell, reason: `For ${this.label}: ${cell.reason}` });
    return fitted;
  }

  /** Has other processes write the rows. Each run of them is then to be given to `count`. */
  share(): Promise<SharedStage> {
    const { stage } = this.#opened;
    if (!stage.share) throw new RunError('UNSUPPORTED', "It can't be written in parts.", { dataset: this.label });
    return this.#guarded(stage.share());
  }

  count(written: Batch): void {
    this.rowCount += written.length;
    if (this.#link.connection.holdsMany) this.#ledger.add(written);
  }

  async write(fitted: Batch): Promise<void> {
    if (fitted.length === 0) return;
    this.count(fitted);
    const { stage, turns } = this.#opened;
    const write = (): Promise<void> => {
      // By its turn, the transaction may have been aborted.
      throwIfAborted(this.#context.signal);
      return stage.write(fitted);
    };
    await this.#guarded(turns.take(write));
  }

  async retain(keys: Batch): Promise<void> {
    const { stage } = this.#opened;
    if (!stage.retain) throw new RunError('UNSUPPORTED', "It can't delete missing rows.", { dataset: this.label });
    const badCells: BadCell[] = [];
    const keyFields = stage.fields.filter(({ primaryKey }) => primaryKey);
    // A key that doesn't fit the target can't be one of its rows.
    const fitted = batchFitterFor(keys.fields, keyFields)(keys, badCells).reject(badCells).withBadRows([]);
    this.#hasRetained ||= fitted.length > 0;
    await this.#guarded(stage.retain(fitted));
  }

  /** An empty source is more often a failed export than a wish to delete everything. */
  checkNotEmptying(): void {
    const { mode, deleteMissing, allowEmpty } = this.#to.settings;
    if (!this.#exists || allowEmpty || this.rowCount > 0 || this.#hasRetained) return;
    if (mode !== 'replace' && !deleteMissing) return;
    throw new DataError('NO_ROWS', 'There are no rows to replace its own with.', {
      dataset: this.label,
      hint: 'If that is intended, use --allow-empty.',
    });
  }

  /** Call once, after the commit or the abort. */
  async release(): Promise<void> {
    this.#ledger.close();
    await this.#to.endpoint.release();
    // An append may have downloaded the old file.
    this.#to.endpoint.dispose();
  }

  get #opened(): OpenStage {
    if (this.#open) return this.#open;
    throw new RunError('INVALID_STATE', 'The load has not been staged.', { dataset: this.label });
  }

  async #check(): Promise<void> {
    const { connection } = this.#link;
    this.#context.group.claim(connection, this.#dataset, this.label);
    this.#exists = await connection.has(this.#dataset);
    if (this.#exists && (this.#to.settings.mode ?? 'create') === 'create') throw alreadyExists(connection.holdsMany);
    const isNewBesideOthers = !this.#exists && connection.holdsMany && this.#to.settings.mode === 'append';
    const others = isNewBesideOthers ? await connection.datasetNames() : [];
    if (others.length === 0) return;
    const message = `There is no ${this.label} to append to, so it is created. The store has ${listNames(others)}; # names the one to append to.`;
    this.#context.notify({ code: 'DATASET_CREATED', message });
  }

  #request(fields: readonly Field[]): WriteRequest {
    const { settings } = this.#to;
    const { notify, signal } = this.#context;
    return {
      ...settings,
      dataset: this.#dataset,
      mode: settings.mode ?? 'create',
      fields: checkFields(settings.key?.length ? withKey(fields, settings.key) : fields),
      notify,
      signal,
      placeOfRow: (row) => this.#ledger.placeOf(row),
    };
  }

  #guarded<T>(work: Promise<T>): Promise<T> {
    return unlessAborted(work, this.#context.signal).catch((error) => {
      throw inDataset(error, this.label);
    });
  }
}
