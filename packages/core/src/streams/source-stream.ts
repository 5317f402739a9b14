import { isDeepStrictEqual } from 'node:util';
import { unlessAborted } from '../abort.ts';
import { badRowError } from '../batch/bad-row.ts';
import type { Batch } from '../batch/batch.ts';
import { inSlices, recordsOf, rowsOf } from '../batch/transpose.ts';
import { checkChoice, checkCount, checkReadOptions } from '../check-options.ts';
import type { Partition, TableFacts } from '../contracts/table.ts';
import { withDecimalsAsDigits } from '../conversion/decimal-digits.ts';
import { inDataset, RunError } from '../errors.ts';
import { type Field, namesOf } from '../field.ts';
import { Pins } from '../inference/pins.ts';
import { type Notice, NoticeBoard } from '../notice.ts';
import { type Control, given, type ReadOptions, type Since } from '../options.ts';
import { selectFields } from '../steps/select.ts';
import type { DataRecord, Row } from '../values/value.ts';
import { Endpoint, labelOf } from './endpoint.ts';
import { findDataset } from './find-dataset.ts';
import type { Findings } from './first-reading.ts';
import { flatten } from './flatten.ts';
import type { Guess } from './guess.ts';
import { Reading } from './reading.ts';

export interface SourceSettings extends ReadOptions {
  readonly since?: Since;
}

/** How to read batches. */
export interface BatchOptions extends Control {
  /** `keep` leaves rows that can't be read in each batch's `badRows`. By default the first is an error. */
  badRows?: 'throw' | 'keep';
  /** One of `partitions()`, to read only that. */
  partition?: Partition;
}

/** What a source is called. */
export interface SourceNames {
  /** For messages; it holds no password. */
  readonly label: string;
  /** For a target that takes the source's name. */
  readonly name: string | undefined;
  readonly dataset: string | undefined;
}

/** What a source decided about its input. */
export interface SourceFacts extends TableFacts {
  /** Why each field has its type. */
  readonly reasons: ReadonlyMap<string, string>;
  /** Known without reading again, if every row was good and no value can fail its type. */
  readonly rowCount?: number;
}

/** A table to read, any number of times. It holds a connection only from `initialize` to the end of an iteration. */
export class SourceStream implements AsyncDisposable {
  /** @internal */
  readonly endpoint: Endpoint;
  /** @internal */
  readonly settings: SourceSettings;
  readonly #board = new NoticeBoard();
  #names: SourceNames | undefined;
  #reading: Promise<Reading> | undefined;
  #holdsConnection = false;
  #iterations = 0;
  #isPinned = false;
  #schema: Field[] | undefined;
  #guess: Guess | undefined;
  /** That of the reading which decided the fields. */
  #basis: object | undefined;
  #initializing: Promise<Findings> | undefined;
  #ready: { fields: readonly Field[]; facts: SourceFacts; notices: readonly Notice[] } | undefined;

  /** @internal */
  constructor(endpoint: Endpoint, settings: SourceSettings = {}) {
    checkReadOptions(settings);
    this.endpoint = endpoint;
    this.settings = settings;
  }

  /** Known after `initialize`, or once an iteration has begun. Before that, it throws. */
  get fields(): readonly Field[] {
    return this.#initialized('fields').fields;
  }

  /** @internal */
  get facts(): SourceFacts {
    return this.#initialized('facts').facts;
  }

  /** What was guessed or left out so far. */
  get notices(): readonly Notice[] {
    return [...this.#board.notices, ...(this.#ready?.notices ?? [])];
  }

  /**
   * The same input under further options; this very stream if there are none.
   * @internal
   */
  with(settings: SourceSettings): SourceStream {
    const changes = given(settings);
    return Object.keys(changes).length === 0 ? this : new SourceStream(this.endpoint, { ...this.settings, ...changes });
  }

  /**
   * Finds the dataset, without reading it.
   * @internal
   */
  async names(): Promise<SourceNames> {
    this.#names ??= await this.endpoint.use(async (link) => {
      const { connection } = link;
      const named = this.settings.dataset ?? link.dataset;
      try {
        const dataset =
          this.settings.query === undefined ? await findDataset(link, named, this.settings.encoding) : named;
        const name = connection.holdsMany ? dataset : (await connection.datasetNames())[0];
        return { label: labelOf(link, dataset), name, dataset };
      } catch (error) {
        throw inDataset(error, link.label);
      }
    });
    return this.#names;
  }

  /** Opens the source and decides its fields, which for CSV and JSON means reading all of it. */
  async initialize(control: Control = {}): Promise<void> {
    await this.#findings(control);
  }

  /**
   * For a delivery: like `initialize`, but it may go by the first rows alone. The next iteration then ends early if the
   * guess proves wrong. Either way, the fields are those of all the rows once it has ended.
   * @internal
   */
  async guess(control: Control): Promise<Pick<Guess, 'isWrong'> | undefined> {
    await this.#findings(control, true);
    return this.#guess;
  }

  /** The rows in batches, held by column. Each call reads from the start. */
  async *batches({ badRows = 'throw', partition, ...control }: BatchOptions = {}): AsyncGenerator<Batch> {
    this.#iterations++;
    try {
      const findings = await (partition ? this.#findings(control) : this.#currentFindings(control));
      if (badRows === 'throw' && findings.firstBadRow && !partition) throw findings.firstBadRow;
      const selection = this.settings.select && selectFields(this.settings.select).start(findings.typing.fields);
      const reading = await this.#open(control);
      for await (const batch of this.#guess?.batches() ?? reading.batches(findings, control, partition)) {
        if (badRows === 'throw' && batch.badRows.length > 0) throw badRowError(batch.origin, batch.badRows[0]);
        if (batch.length + batch.badRows.length > 0) yield selection ? selection.process(batch) : batch;
      }
      if (this.#guess?.outcome) this.#initializing = Promise.resolve(this.#adopt(this.#guess.outcome, reading));
    } catch (error) {
      throw this.#located(error);
    } finally {
      this.#iterations--;
      await this.release();
    }
  }

  /** The rows as arrays, in the order of `fields`. Each call reads from the start. */
  rows(): AsyncIterable<Row> {
    return flatten(
      () => this.batches(),
      (batch) => inSlices(this.forCaller(batch), rowsOf),
    );
  }

  /** The rows as objects. A type that you give for them is taken on trust; `schema` and checks test the data. */
  records<Item extends object = DataRecord>(): AsyncIterable<Item> {
    return flatten(
      () => this.batches(),
      (batch) => inSlices(this.forCaller(batch), (values, length) => recordsOf(batch.fields, values, length) as Item[]),
    );
  }

  /** Parts for `batches({ partition })`. In this order, they give the same rows as one reading. */
  async partitions(): Promise<Partition[]> {
    await this.initialize();
    const { table } = await this.#open({});
    const splits = this.settings.limit === undefined && !table.isOneShot;
    return (splits ? await table.partitions?.() : undefined) ?? [{}];
  }

  /**
   * Lets go of any connection, unless an iteration is using it. The stream connects again when it is next read.
   * @internal
   */
  async release(): Promise<void> {
    if (this.#iterations > 0) return;
    const guess = this.#guess;
    this.#guess = undefined;
    if (guess && !guess.outcome) {
      this.#initializing = undefined;
      await guess.reading.close().catch(() => {});
    }
    if (!this.#holdsConnection) return;
    const reading = this.#reading;
    this.#holdsConnection = false;
    this.#reading = undefined;
    try {
      await reading?.then(
        (open) => open.close(),
        () => {},
      );
    } finally {
      await this.endpoint.release();
    }
  }

  /** Frees any spool or connection. */
  async close(): Promise<void> {
    this.#iterations = 0;
    await this.release();
    this.endpoint.dispose();
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.close();
  }

  #initialized(property: string): { fields: readonly Field[]; facts: SourceFacts } {
    if (this.#ready) return this.#ready;
    throw new RunError('INVALID_STATE', `The source's ${property} are not known yet.`, {
      hint: 'Await its initialize() first, or start reading it.',
    });
  }

  #located(error: unknown): unknown {
    return this.#names ? inDataset(error, this.#names.label) : error;
  }

  /**
   * A batch with its values as `rows()` and `records()` give them.
   * @internal
   */
  forCaller(batch: Batch): Batch {
    return this.settings.decimals === 'string' ? withDecimalsAsDigits(batch) : batch;
  }

  #open({ signal }: Control): Promise<Reading> {
    this.#reading ??= (async () => {
      const { connection } = await this.endpoint.acquire();
      this.#holdsConnection = true;
      const { label, dataset } = await this.names();
      const request = { ...this.settings, schema: this.#schema, dataset, signal, notify: this.#board.notify };
      const table = await unlessAborted(connection.read(request), signal);
      if (!connection.close && !table.close) {
        // A file holds nothing open, and keeps what it has learnt about its layout for the next reading.
        this.#holdsConnection = false;
        await this.endpoint.release();
      }
      return new Reading(table, this.settings, label);
    })();
    return this.#reading;
  }

  #findings(control: Control, mayGuess = false): Promise<Findings> {
    this.#initializing ??= this.#survey(control, mayGuess).catch(async (error) => {
      await this.release();
      if (!this.#holdsConnection) this.#reading = undefined;
      this.#initializing = undefined;
      throw this.#located(error);
    });
    return this.#initializing;
  }

  /** A store that is opened again may have changed, and its values must not go under the fields that it had. */
  async #currentFindings(control: Control): Promise<Findings> {
    const { typing } = await this.#findings(control);
    const { basis } = await this.#open(control);
    if (basis !== this.#basis) [this.#basis, this.#initializing] = [basis, undefined];
    const findings = await this.#findings(control);
    if (findings.typing === typing || isDeepStrictEqual(findings.typing.fields, typing.fields)) return findings;
    throw new RunError('CHANGED_MEANWHILE', 'Its fields have changed since it was last read.', {
      hint: 'Read it again to get the new ones.',
    });
  }

  async #survey(control: Control, mayGuess: boolean): Promise<Findings> {
    const { limit, decimals } = this.settings;
    checkCount('limit', limit);
    checkChoice('decimals', decimals, ['number', 'string']);
    const pins = await Pins.from(this.settings);
    this.#schema = [...pins.schema];
    const reading = await this.#open(control);
    this.#basis = reading.basis;
    const { guess, ...findings } = await reading.survey(pins, control, mayGuess);
    this.#guess = guess;
    this.#isPinned = !pins.isEmpty;
    return this.#adopt(findings, reading);
  }

  #adopt(findings: Findings, reading: Reading): Findings {
    const { select } = this.settings;
    const { typing, firstBadRow } = findings;
    const fields = select ? selectFields(select).start(typing.fields).fields : typing.fields;
    const wanted = new Set(namesOf(fields));
    const rowCount = firstBadRow || this.#isPinned || reading.table.fields ? undefined : findings.rowCount;
    this.#ready = {
      fields,
      facts: { ...reading.table.facts, reasons: typing.reasons, rowCount },
      notices: typing.notices.filter(({ field }) => field === undefined || wanted.has(field)),
    };
    return findings;
  }
}

/** A table to read: a file, a glob, `-` for standard input, or a dataset in a store. Nothing is opened until it is used. */
export function source(location: string | URL, options: ReadOptions = {}): SourceStream {
  return new SourceStream(Endpoint.at(location, options.format), options);
}

/** A location or a stream to read. */
export type SourceLike = string | URL | SourceStream;

/** Runs `work` on a location or a stream. A stream that the caller made stays usable afterwards. */
export async function withSource<T>(
  from: SourceLike,
  options: ReadOptions,
  work: (input: SourceStream) => Promise<T>,
): Promise<T> {
  const input = from instanceof SourceStream ? from.with(options) : source(from, options);
  try {
    return await input.endpoint.use(() => work(input));
  } finally {
    await (from instanceof SourceStream ? input.release() : input.close());
  }
}
