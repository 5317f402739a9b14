import { type BadCell, badRowError } from '../batch/bad-row.ts';
import { Batch } from '../batch/batch.ts';
import type { RawBatch } from '../batch/raw-batch.ts';
import { RecordCollector } from '../batch/record-collector.ts';
import { checkWriteOptions } from '../check-options.ts';
import { batchFitterFor } from '../conversion/fit-batch.ts';
import { CommitGroup } from '../delivery/commit-group.ts';
import type { Destination } from '../delivery/destination.ts';
import { Load } from '../delivery/load.ts';
import { RunError } from '../errors.ts';
import { type Field, namesOf } from '../field.ts';
import { type Notice, NoticeBoard } from '../notice.ts';
import type { WriteOptions } from '../options.ts';
import { Endpoint } from './endpoint.ts';
import { RecordSpool } from './record-spool.ts';

/** A dataset to write. Nothing is visible before `commit`, and disposing without one aborts. */
export class TargetStream implements AsyncDisposable {
  /** @internal */
  readonly endpoint: Endpoint;
  /** @internal */
  readonly settings: Destination['settings'];
  readonly #board = new NoticeBoard();
  readonly #group = new CommitGroup();
  #fields: readonly Field[] | undefined;
  #collector: RecordCollector;
  #spool: RecordSpool | undefined;
  #load: Load | undefined;
  #isStaged = false;
  #state: 'open' | 'prepared' | 'committed' | 'aborted' = 'open';
  #preparing: Promise<void> | undefined;
  /** Work runs in the order of the calls, awaited or not. After a failure, this stays rejected. */
  #queue = Promise.resolve();

  /** @internal */
  constructor(endpoint: Endpoint, settings: Destination['settings'] = {}) {
    checkWriteOptions(settings);
    this.endpoint = endpoint;
    this.settings = settings;
    this.#fields = settings.fields;
    this.#collector = new RecordCollector(settings.fields && namesOf(settings.fields));
  }

  /** Those that it was given; or else those inferred from its records, after `prepare`. Before that, it throws. */
  get fields(): readonly Field[] {
    if (this.#fields) return this.#fields;
    throw new RunError('INVALID_STATE', "The target's fields are not known yet.", {
      hint: 'They are inferred from all its records, by prepare() or commit(). To set them, give the fields option.',
    });
  }

  /** What the store changed or decided, such as a column written as text. */
  get notices(): readonly Notice[] {
    return this.#board.notices;
  }

  /** Connects, and refuses a dataset that the mode doesn't allow. Any other call does this too. */
  initialize(): Promise<void> {
    return this.#enqueue(async () => void (await this.#connected()));
  }

  /**
   * Adds a record, a row (if the fields are known) or a batch. Rows are written in batches, so the error for a value
   * that doesn't fit may come from a later call. It names the row, and the target is then aborted.
   */
  append(item: readonly unknown[] | object | Batch): Promise<void> {
    if (this.#state !== 'open') return this.#queue.then(() => this.#refuse());
    if (item instanceof Batch) return this.#appendBatch(item);
    try {
      return this.#collector.add(item) ? this.#flush() : this.#queue;
    } catch (error) {
      return Promise.reject(error);
    }
  }

  /** Does all that can fail, short of publishing. */
  prepare(): Promise<void> {
    if (this.#state === 'open') {
      this.#state = 'prepared';
      this.#flush();
      this.#preparing = this.#enqueue(() => this.#prepare());
    }
    return this.#state === 'aborted' || !this.#preparing ? this.#queue.then(() => this.#refuse()) : this.#preparing;
  }

  /** Makes all the rows visible at once. */
  async commit(): Promise<void> {
    await this.prepare();
    await this.#enqueue(async () => {
      if (this.#state === 'aborted') this.#refuse();
      if (this.#state === 'committed') return;
      await this.#group.commit();
      await this.#end('committed');
    });
  }

  /** Leaves the dataset as it was. After a commit, it does nothing. */
  async abort(): Promise<void> {
    await this.#queue.catch(() => {});
    await this.#end('aborted');
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.abort();
  }

  /**
   * Hands the dataset over to a delivery, which commits it.
   * @internal
   */
  async handOver(): Promise<Destination> {
    await this.#queue;
    if (this.#state !== 'open') this.#refuse();
    if (this.#isStaged || this.#spool || !this.#collector.isUnused) {
      throw new RunError('INVALID_STATE', 'The target is already in use.', { hint: 'Give copy a new one.' });
    }
    await this.#end('committed');
    return this;
  }

  #refuse(): never {
    throw new RunError('INVALID_STATE', `The target has been ${this.#state}.`, { dataset: this.#load?.label });
  }

  #enqueue(work: () => Promise<void>): Promise<void> {
    this.#queue = this.#queue.then(() =>
      work().catch(async (error) => {
        await this.#end('aborted');
        throw error;
      }),
    );
    // The error reaches the caller through this call or the next, so it is never unhandled.
    this.#queue.catch(() => {});
    return this.#queue;
  }

  #flush(): Promise<void> {
    if (this.#collector.isEmpty) return this.#queue;
    const raw = this.#collector.flush();
    const fields = this.#fields;
    return this.#enqueue(() => (fields ? this.#write(new Batch(unchecked(fields), raw)) : this.#setAside(raw)));
  }

  #appendBatch(batch: Batch): Promise<void> {
    if (!this.#fields && this.#collector.isUnused) {
      this.#fields = batch.fields;
      this.#collector = new RecordCollector(batch.names);
    }
    this.#flush();
    return this.#enqueue(() => (this.#fields && !this.#spool ? this.#write(batch) : this.#setAside(batch)));
  }

  async #connected(): Promise<Load> {
    if (this.#state === 'aborted' || this.#state === 'committed') this.#refuse();
    // The rows are held to the fields here, so the load need not do it again.
    const to = { endpoint: this.endpoint, settings: { ...this.settings, fields: undefined } };
    this.#load ??= await Load.connect(to, undefined, { group: this.#group, notify: this.#board.notify });
    return this.#load;
  }

  async #staged(): Promise<Load> {
    const load = await this.#connected();
    if (!this.#isStaged) await load.stage(this.fields);
    this.#isStaged = true;
    return load;
  }

  async #setAside(batch: RawBatch): Promise<void> {
    await this.#connected();
    this.#spool ??= new RecordSpool();
    this.#spool.add(batch);
  }

  async #write(batch: Batch): Promise<void> {
    const load = await this.#staged();
    const badCells: BadCell[] = [];
    const typed =
      batch.fields === this.fields && this.#spool ? batch : batchFitterFor(batch.fields, this.fields)(batch, badCells);
    const fitted = load.fit(typed, badCells);
    const [bad] = batch.reject(badCells).badRows;
    if (bad) throw badRowError({ dataset: load.label, ...batch.origin }, bad, false);
    await load.write(fitted);
  }

  async #prepare(): Promise<void> {
    const typing = this.#spool?.conclude();
    this.#fields ??= typing?.fields ?? [];
    const load = await this.#staged();
    if (typing) for (const batch of this.#spool?.batches(typing) ?? []) await this.#write(batch);
    load.checkNotEmptying();
    await this.#group.prepare();
  }

  async #end(state: 'committed' | 'aborted'): Promise<void> {
    if (this.#state === 'committed' || this.#state === 'aborted') return;
    this.#state = state;
    this.#spool?.close();
    await this.#group.abort();
    await this.#load?.release();
  }
}

/** Fields for values that nothing has checked yet, so that no limit is taken as met. */
function unchecked(fields: readonly Field[]): Field[] {
  return fields.map(({ name, type }) => ({ name, type }));
}

/** A dataset to write: a file, `-` for standard output, or a dataset in a store. Nothing is opened until it is used. */
export function target(location: string | URL, options: WriteOptions = {}): TargetStream {
  return new TargetStream(Endpoint.at(location, options.format), options);
}
