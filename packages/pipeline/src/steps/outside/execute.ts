import {
  type Batch,
  checkChoice,
  type DecantError,
  decodeBatch,
  encodeBatch,
  type FieldType,
  RunError,
  rawBatchOf,
  type SqlStatement,
} from '@decant/core';
import { held, spoolOf } from '../../graph/held.ts';
import type { AnyRow, Operator } from '../../graph/operator.ts';
import type { StepScope } from '../../graph/scope.ts';
import type { Table } from '../../graph/table.ts';
import { checkOptionNames } from '../check-options.ts';
import { statementOf } from './sql.ts';
import {
  type BatchSize,
  type BuildSql,
  builtFor,
  checkedBatchSize,
  connect,
  type FixedSql,
  fixedSql,
  rethrowIn,
} from './statements.ts';

const MOMENTS = ['after commit', 'immediately'] as const;

/** The options of `execute`. */
export interface ExecuteOptions extends BatchSize {
  /**
   * `after commit`, the default, runs all the statements in one transaction once every target has been committed, and
   * none if the run fails. `immediately` commits those of each batch as it passes, and a later error undoes nothing.
   */
  readonly when?: (typeof MOMENTS)[number];
  /** False is for statements that no transaction may hold, such as VACUUM. Each then takes effect by itself. */
  readonly transaction?: boolean;
}

type Statements = Iterable<SqlStatement> | AsyncIterable<SqlStatement>;
type Run = (statements: Statements) => Promise<void>;

const NO_ROWS: Table = { fields: [], batches: { async *[Symbol.asyncIterator]() {} } };

/** Whoever reads the error must not take it that the run has left nothing behind. */
function rethrowAsLate(cause: DecantError): never {
  const reason = cause.code === 'ABORTED' ? 'Stopped before the end.' : cause.reason;
  const hint = [cause.hint, "The run's targets, if it has any, had been committed by then."].join(' ').trim();
  throw new RunError('PARTIAL_COMMIT', reason, { ...cause.where, hint, cause });
}

/** Keeps the statements in a spool, as batches, which can hold any value: a row for the text, and one for each parameter. */
function afterCommit(run: Run, scope: StepScope): Run {
  const spool = spoolOf(scope);
  let isEmpty = true;
  function* kept(): Generator<SqlStatement> {
    const next = spool.reader();
    for (let bytes = next(); bytes; bytes = next()) {
      const [[text, ...values], [, ...types]] = decodeBatch(bytes).columns.map((column) => column.values());
      const parameters = values.map((value, index) => ({
        value,
        type: (types[index] ?? undefined) as FieldType | undefined,
      }));
      yield { text: String(text), parameters };
    }
  }
  scope.afterCommit(async () => (isEmpty ? undefined : run(kept()).catch(rethrowAsLate)));
  return async (statements) => {
    for await (const { text, parameters } of statements) {
      const rows = [[text], ...parameters.map(({ value, type }) => [value, type ?? null])];
      spool.add(encodeBatch(rawBatchOf(['value', 'type'], rows)));
      isEmpty = false;
    }
  };
}

/** Runs SQL and discards its results: once, or, given a function, for each batch. The rows pass on unchanged. */
export function execute<Row = AnyRow>(
  location: string | URL,
  build: FixedSql | readonly FixedSql[] | BuildSql<Row>,
  options: ExecuteOptions = {},
): Operator<Row> {
  checkOptionNames(options, ['when', 'transaction', 'batchSize']);
  const { when = 'after commit', transaction = true } = options;
  checkChoice('when', when, MOMENTS);
  const batchSize = checkedBatchSize(options);
  const fixed = typeof build === 'function' ? [] : fixedSql(build);
  return {
    name: 'execute',
    settings: { location: String(location), build, options },
    isSource: fixed.length > 0,
    hasEffects: true,
    async open(input, scope) {
      const database = await connect(location, scope);
      const { runner } = database;
      const now: Run = (statements) =>
        runner.execute(statements, { transaction, signal: scope.signal }).catch(rethrowIn(database));
      let table = input.count > 0 ? await input.typed() : NO_ROWS;
      // So that no step before this one is still reading.
      if (when === 'immediately' && runner.readersBlockWriters) table = await held(table, scope);
      const run = when === 'immediately' ? now : afterCommit(now, scope);
      if (typeof build !== 'function') {
        await run(fixed.map((each) => statementOf(each, runner)));
        return table;
      }
      const passing = async function* (): AsyncGenerator<Batch> {
        for await (const batch of table.batches) {
          for await (const statements of builtFor(batch, build, batchSize, database)) await run(statements);
          yield batch;
        }
      };
      return { ...table, batches: passing() };
    },
  };
}
