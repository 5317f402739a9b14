import { type Batch, Endpoint, inDataset, RunError, type SqlRunner, type SqlStatement } from '@decant/core';
import type { AnyRow } from '../../graph/operator.ts';
import { partsOf } from '../../graph/parts-of.ts';
import { type Presenters, Records } from '../../graph/records.ts';
import type { StepScope } from '../../graph/scope.ts';
import { checkPositive } from '../check-options.ts';
import { Sql, statementOf } from './sql.ts';

type Built = Sql | readonly Sql[] | null;

/** Makes the SQL for some rows: a statement, a list of them, or null for none. */
export type BuildSql<Row = AnyRow> = (rows: Row[]) => Built | Promise<Built>;

/** SQL that no row has a part in, so that it may be a plain string. */
export type FixedSql = string | Sql;

export interface BatchSize {
  /** The most rows that the function gets at once. The default is 1,000. */
  readonly batchSize?: number;
}

export interface Database {
  readonly runner: SqlRunner;
  /** For messages; it holds no password. */
  readonly label: string;
  readonly presenters: Presenters | undefined;
}

/** The connection lasts until the run ends. */
export async function connect(location: string | URL, scope: StepScope): Promise<Database> {
  const endpoint = Endpoint.at(location);
  const { connection, label } = await endpoint.acquire();
  scope.defer(() => endpoint.release());
  if (connection.sql) return { runner: connection.sql(), label, presenters: scope.presenters };
  throw new RunError('UNSUPPORTED', "It can't run SQL.", {
    dataset: label,
    hint: 'Use SQLite, PostgreSQL, MySQL or BigQuery.',
  });
}

export function rethrowIn({ label }: Database): (error: unknown) => never {
  return (error) => {
    throw inDataset(error, label);
  };
}

export function fixedSql(statements: FixedSql | readonly FixedSql[]): Sql[] {
  const list = [statements].flat();
  const isSql = (each: unknown): boolean => each instanceof Sql || (typeof each === 'string' && each.trim() !== '');
  if (list.length > 0 && list.every(isSql)) return list.map((each) => (each instanceof Sql ? each : new Sql([each])));
  throw new RunError('INVALID_OPTION', 'It needs SQL, or a function that makes SQL from rows.');
}

export function checkedBatchSize({ batchSize = 1000 }: BatchSize): number {
  return checkPositive('batchSize', batchSize);
}

/** A list of statements for each stretch of the batch that has any. */
export async function* builtFor<Row>(
  batch: Batch,
  build: BuildSql<Row>,
  batchSize: number,
  { runner, presenters }: Database,
): AsyncGenerator<SqlStatement[]> {
  for (const part of batch.length > 0 ? partsOf(batch, batchSize) : []) {
    const { records } = Records.of(part, presenters);
    const built = [await build(records as Row[])].flat().filter((each) => each !== null);
    if (!built.every((each) => each instanceof Sql)) {
      throw new RunError('INVALID_OPTION', 'The function must return sql`…`, a list of those, or null.', {
        hint: "A plain string is refused, because a row's text in it would run as SQL.",
      });
    }
    if (built.length > 0) yield built.map((each) => statementOf(each, runner));
  }
}
