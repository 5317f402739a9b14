import type { Connection } from '../contracts/driver.ts';
import { inDataset, RunError } from '../errors.ts';
import { parseLocation } from '../location.ts';
import { driverFor } from '../registry.ts';

/** An open connection, and the dataset that its location named. */
export interface Link {
  readonly connection: Connection;
  readonly dataset?: string;
  /** Names the store in messages. */
  readonly label: string;
}

export function labelOf(link: Link, dataset: string | undefined): string {
  return dataset === undefined ? link.label : `${link.label}#${dataset}`;
}

/** Anything else would be taken for the name of a file, such as `[object Object]`. */
function checkLocation(location: unknown): void {
  if (typeof location === 'string' || location instanceof URL) return;
  const isObject = typeof location === 'object' && location !== null;
  throw new RunError(
    'INVALID_OPTION',
    `A location is a string or a URL, but this is ${isObject ? 'an object' : location}.`,
    {
      hint: isObject
        ? 'Wrap records in fromRecords(), bytes or a readable stream in fromBytes(), and a writable one in toStream().'
        : undefined,
    },
  );
}

/** The way to a store. It connects on first use, and closes the connection when its last user has released it. */
export class Endpoint {
  readonly #open: () => Promise<Link>;
  #link: Promise<Link> | undefined;
  #users = 0;
  #staysOpen = false;
  #location: string | undefined;
  /** Frees what outlives connections, such as the spool of an upload. */
  readonly dispose: () => void;

  constructor(open: () => Promise<Link>, dispose: () => void = () => {}) {
    this.#open = open;
    this.dispose = dispose;
  }

  static at(text: string | URL, format?: string): Endpoint {
    checkLocation(text);
    let kept: Connection | undefined;
    const dispose = (): void => {
      if (!kept?.dispose || endpoint.#users > 0 || endpoint.#staysOpen) return;
      kept.dispose();
      kept = endpoint.#link = undefined;
    };
    const endpoint = new Endpoint(async () => {
      const location = parseLocation(String(text));
      try {
        const driver = await driverFor(location, format);
        const connection = await driver.connect(location, format);
        kept = connection;
        return { connection, dataset: connection.dataset ?? location.dataset, label: location.label };
      } catch (error) {
        throw inDataset(error, location.label);
      }
    }, dispose);
    endpoint.#location = String(text);
    return endpoint;
  }

  /** As it was written, if it was made from a location. It may hold a password. */
  get location(): string | undefined {
    return this.#location;
  }

  async acquire(): Promise<Link> {
    this.#link ??= this.#open();
    this.#users++;
    try {
      return await this.#link;
    } catch (error) {
      this.#users--;
      this.#link = undefined;
      throw error;
    }
  }

  async release(): Promise<void> {
    this.#users--;
    if (!this.#staysOpen) await this.closeWhenIdle();
  }

  /** Keeps the connection between uses, until `closeWhenIdle`. */
  keepOpen(): void {
    this.#staysOpen = true;
  }

  async closeWhenIdle(): Promise<void> {
    this.#staysOpen = false;
    const opening = this.#link;
    const link = await opening?.catch(() => undefined);
    // A connection with nothing to close is kept, for it may hold the only copy of what a pipe delivered.
    if (this.#users > 0 || this.#link !== opening || !link?.connection.close) return;
    this.#link = undefined;
    await link.connection.close();
  }

  async use<T>(work: (link: Link) => Promise<T>): Promise<T> {
    const link = await this.acquire();
    try {
      return await work(link);
    } finally {
      await this.release();
    }
  }
}
