import type { Database } from 'better-sqlite3';
import type { Specs } from './specs.ts';
import { tickAfter } from './ticks.ts';

interface Schedule {
  readonly pipeline: string;
  readonly cron: string;
  readonly zone: string;
  readonly due: number;
}

/** When each pipeline is next due. It is stored, so that neither a restart nor a clock set back repeats a tick. */
export class Schedules {
  readonly timeZone: string;
  readonly #database: Database;
  readonly #specs: Specs;

  constructor(database: Database, specs: Specs, timeZone: string) {
    this.#database = database;
    this.#specs = specs;
    this.timeZone = timeZone;
  }

  nextOf(pipeline: string): number | undefined {
    return this.#database
      .prepare<[string], number>('SELECT due FROM schedules WHERE pipeline = ?')
      .pluck()
      .get(pipeline);
  }

  dueAt(now: number): Schedule[] {
    const due = this.#database
      .prepare<[number], Schedule>('SELECT * FROM schedules WHERE due <= ? ORDER BY due, pipeline')
      .all(now);
    return due.filter(({ pipeline }) => this.#specs.find(pipeline));
  }

  /** Brings the table in line with the specs. A new or changed schedule counts from now. */
  reconcile(now: number): void {
    const stored = this.#database.prepare<[], Schedule>('SELECT * FROM schedules').all();
    const unchanged = new Set<string>();
    for (const { pipeline, cron, zone } of stored) {
      const written = this.#specs.find(pipeline)?.schedule;
      if (written === cron && zone === this.timeZone) unchanged.add(pipeline);
      else if (!this.#specs.isInDoubt(pipeline)) this.#remove(pipeline);
    }
    for (const { id, schedule, mistakes } of this.#specs.all) {
      if (schedule !== undefined && mistakes.length === 0 && !unchanged.has(id)) this.advance(id, schedule, now);
    }
  }

  advance(pipeline: string, cron: string, now: number): void {
    const due = tickAfter(cron, this.timeZone, now);
    if (due === undefined) this.#remove(pipeline);
    else this.#database.prepare('REPLACE INTO schedules VALUES (?, ?, ?, ?)').run(pipeline, cron, this.timeZone, due);
  }

  #remove(pipeline: string): void {
    this.#database.prepare('DELETE FROM schedules WHERE pipeline = ?').run(pipeline);
  }
}
