import { inDataset, RunError } from '../errors.ts';
import type { Field } from '../field.ts';
import type { ReadOptions, WriteOptions } from '../options.ts';
import { Endpoint, type Link } from './endpoint.ts';
import { noSuchDataset } from './find-dataset.ts';
import { SourceStream } from './source-stream.ts';
import { TargetStream } from './target-stream.ts';

/** How to open a store. */
export interface StoreOptions {
  /** The format of the store, or of the files to create in a folder. */
  format?: string;
}

/** A table, collection or file in a store. It need not exist yet. */
export class Dataset {
  readonly name: string;
  readonly #endpoint: Endpoint;
  readonly #options: StoreOptions;

  /** @internal */
  constructor(endpoint: Endpoint, name: string, options: StoreOptions = {}) {
    this.#endpoint = endpoint;
    this.name = name;
    this.#options = options;
  }

  /** Its fields. Where they are inferred, `limit` says from how many rows; by default, or with 0, from all. */
  async readFields(limit?: number): Promise<Field[]> {
    const input = this.source({ limit: limit || undefined });
    await input.initialize();
    await input.release();
    return [...input.fields];
  }

  /** A stream of its rows. */
  source(options: ReadOptions = {}): SourceStream {
    return new SourceStream(this.#endpoint, { ...options, dataset: this.name });
  }

  /** A stream that writes it. */
  target(options: WriteOptions = {}): TargetStream {
    return new TargetStream(this.#endpoint, { ...this.#options, ...options, dataset: this.name });
  }

  /** Deletes every row, and keeps the fields. */
  async truncate(): Promise<void> {
    await this.target({ mode: 'replace', allowEmpty: true, fields: await this.readFields() }).commit();
  }
}

/** A database, or a folder of files. It connects on first use, and stays connected until it is closed. */
export class DataStore implements AsyncDisposable {
  /** @internal */
  readonly endpoint: Endpoint;
  readonly #options: StoreOptions;

  /** @internal */
  constructor(endpoint: Endpoint, options: StoreOptions = {}) {
    this.endpoint = endpoint;
    this.#options = options;
    endpoint.keepOpen();
  }

  /** Those that exist. Tables that others refer to come first. */
  datasetNames(): Promise<string[]> {
    return this.#use(({ connection }) => connection.datasetNames());
  }

  /** Whether one of this name exists. */
  hasDataset(name: string): Promise<boolean> {
    return this.#use(({ connection }) => connection.has(name));
  }

  /** The dataset of this name, which need not exist yet. It does no I/O. */
  dataset(name: string): Dataset {
    return new Dataset(this.endpoint, name, this.#options);
  }

  /** Creates a dataset with no rows. It must not exist. */
  async createDataset(name: string, fields: readonly Field[]): Promise<Dataset> {
    const dataset = this.dataset(name);
    await dataset.target({ fields }).commit();
    return dataset;
  }

  /** Removes a dataset, which must exist. */
  destroyDataset(name: string): Promise<void> {
    return this.#use(async ({ connection, label }) => {
      if (!(await connection.has(name))) throw noSuchDataset(label, await connection.datasetNames(), name);
      await connection.destroy(name);
    });
  }

  /** Disconnects, once its streams have ended. */
  close(): Promise<void> {
    return this.endpoint.closeWhenIdle();
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.close();
  }

  #use<T>(work: (link: Link) => Promise<T>): Promise<T> {
    return this.endpoint.use(async (link) => {
      try {
        if (link.connection.holdsMany) return await work(link);
        throw new RunError('UNSUPPORTED', 'It is one table, not a store.', {
          hint: 'Use source() or target(), or open its folder.',
        });
      } catch (error) {
        throw inDataset(error, link.label);
      }
    });
  }
}

/** A database or a folder of files, as a store of named datasets. */
export function openStore(location: string | URL, options: StoreOptions = {}): DataStore {
  return new DataStore(Endpoint.at(location, options.format), options);
}
