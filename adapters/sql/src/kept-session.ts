import type { Database, Session } from './contracts.ts';

/** Keeps one session between jobs, so that each needn't connect. */
export class KeptSession {
  readonly #database: Database;
  #idle: Session | undefined;

  constructor(database: Database, idle?: Session) {
    this.#database = database;
    this.#idle = idle;
  }

  /** `creates` makes a database that doesn't exist yet, where that can be done. */
  async take(creates = false): Promise<Session> {
    const idle = this.#idle;
    this.#idle = undefined;
    if (idle?.isReusable) return idle;
    await idle?.close();
    return this.#database.openSession(creates);
  }

  async giveBack(session: Session): Promise<void> {
    if (session.isReusable && !this.#idle) this.#idle = session;
    else await session.close();
  }

  async close(): Promise<void> {
    const idle = this.#idle;
    this.#idle = undefined;
    await idle?.close();
  }
}
