import { publishSql } from '@decant/core';
import type BetterSqlite from 'better-sqlite3';

function before(object: object, method: string, work: (first: unknown) => void): void {
  const original: (...parameters: unknown[]) => unknown = Reflect.get(object, method);
  Reflect.set(object, method, (...parameters: unknown[]) => {
    work(parameters[0]);
    return original.apply(object, parameters);
  });
}

/**
 * Makes a connection publish what it runs; the library's own `verbose` would fill in the bound values. A prepared
 * statement is published at its first run only, for a load runs one for every few rows.
 */
export function publishStatements(handle: BetterSqlite.Database): void {
  before(handle, 'exec', (sql) => publishSql('SQLite', String(sql)));
  before(handle, 'pragma', (pragma) => publishSql('SQLite', `PRAGMA ${pragma}`));
  const prepare = handle.prepare.bind(handle);
  Reflect.set(handle, 'prepare', (sql: string) => {
    const statement = prepare(sql);
    let hasRun = false;
    for (const method of ['run', 'get', 'all', 'iterate']) {
      before(statement, method, () => {
        if (!hasRun) publishSql('SQLite', sql);
        hasRun = true;
      });
    }
    return statement;
  });
}
