const ROWS_PER_STATEMENT = 20;
const MOST_VARIABLES = 32_765;

/** A staging file is thrown away after a crash, so it needs no journal on disk. */
export const STAGING_PRAGMAS = 'PRAGMA cache_size = -4000; PRAGMA journal_mode = MEMORY; PRAGMA synchronous = OFF';

export function rowsPerStatement(variablesPerRow: number): number {
  return Math.min(ROWS_PER_STATEMENT, Math.floor(MOST_VARIABLES / variablesPerRow));
}

/** OR FAIL keeps the rows before one that fails. That needs no journal, and their count says which it was. */
export function insertStatement(table: string, placeholders: readonly string[], rowCount: number): string {
  return `INSERT OR FAIL INTO ${table} VALUES ${Array(rowCount).fill(`(${placeholders})`)}`;
}
