import type { Database } from 'better-sqlite3';

export type Spill = Database;

/** A temporary database for what doesn't fit in memory. Its file has no name, so even a killed run leaves nothing. */
export async function openSpill(schema: string): Promise<Spill> {
  const { default: Sqlite } = await import('better-sqlite3');
  return new Sqlite('').exec(`PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; BEGIN; ${schema}`);
}
