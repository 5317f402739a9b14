import { temporaryFileFailed } from '@decant/core';
import type { Database } from 'better-sqlite3';

function onDisk<T>(work: () => T): T {
  try {
    return work();
  } catch (error) {
    throw temporaryFileFailed(error);
  }
}

/** A temporary database for what doesn't fit in memory. Its file has no name, so even a killed run leaves nothing. */
export class Spill {
  readonly #database: Database;

  private constructor(database: Database) {
    this.#database = database;
  }

  static async open(schema: string): Promise<Spill> {
    const { default: Sqlite } = await import('better-sqlite3');
    return new Spill(new Sqlite('').exec(`PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; BEGIN; ${schema}`));
  }

  /** Gives a function that runs the statement, and says whether it changed a row. */
  writer<Values extends unknown[]>(sql: string): (...values: Values) => boolean {
    const statement = this.#database.prepare(sql);
    return (...values) => onDisk(() => statement.run(...values).changes > 0);
  }

  /** Gives a function that finds the first value of the query's first row. */
  finder<Key, Found>(sql: string): (key: Key) => Found | undefined {
    const statement = this.#database.prepare<[unknown], Found>(sql).pluck();
    return (key) => onDisk(() => statement.get(key));
  }

  *rows<Row>(sql: string): Generator<Row> {
    try {
      yield* this.#database.prepare<[], Row>(sql).iterate();
    } catch (error) {
      throw temporaryFileFailed(error);
    }
  }

  close(): void {
    this.#database.close();
  }
}
