import {
  abortable,
  type Batch,
  DataError,
  listNames,
  type Notice,
  Pins,
  quote,
  type RawBatch,
  Reading,
  range,
  type SqlStatement,
  type Table as StoreTable,
} from '@decant/core';
import type { AnyRow, Operator } from '../../graph/operator.ts';
import type { StepScope } from '../../graph/scope.ts';
import type { Table } from '../../graph/table.ts';
import { iteratorOf } from '../../iterator-of.ts';
import { checkOptionNames } from '../check-options.ts';
import { statementOf } from './sql.ts';
import {
  type BatchSize,
  type BuildSql,
  builtFor,
  checkedBatchSize,
  connect,
  type Database,
  type FixedSql,
  fixedSql,
  rethrowIn,
} from './statements.ts';

/** The options of `query`. */
export type QueryOptions = BatchSize;

type Fields = NonNullable<StoreTable['fields']>;

/** Targets trust a field's limits, so those of the first query must hold for all. */
function checkSameFields(first: Fields, later: Fields, dataset: string): void {
  const [names, others] = [first, later].map((fields) => fields.map(({ name }) => name));
  if (JSON.stringify(names) !== JSON.stringify(others)) {
    const reason = `One query gives ${listNames(names)}, and a later one ${listNames(others)}.`;
    throw new DataError('FIELD_MISMATCH', reason, { dataset });
  }
  first.forEach((field, index) => {
    const other = later[index];
    if (!field.type || !other.type) return;
    if ((['type', 'precision', 'scale', 'maxLength'] as const).every((trait) => field[trait] === other[trait])) return;
    const [was, is] = [field, other].map(({ nativeType, type }) => quote(nativeType ?? type));
    throw new DataError('FIELD_MISMATCH', `One query gives it as ${was}, and a later one as ${is}.`, {
      dataset,
      field: field.name,
      hint: 'CAST it to one type.',
    });
  });
}

/** The results of all the statements: the fields of the first, and then the rows, numbered throughout. */
async function* resultsOf(
  statements: AsyncIterable<SqlStatement>,
  database: Database,
  request: { notify(notice: Notice): void; signal: AbortSignal },
): AsyncGenerator<Fields | RawBatch> {
  let fields: Fields | undefined;
  let next = 1;
  for await (const statement of statements) {
    const table = await database.runner.query(statement, request).catch(rethrowIn(database));
    try {
      if (fields) checkSameFields(fields, table.fields ?? [], database.label);
      else {
        fields = table.fields ?? [];
        yield fields;
      }
      for await (const batch of abortable(table.batches(), request.signal)) {
        const positions = range(next, next + batch.positions.length);
        next += positions.length;
        yield { ...batch, positions };
      }
    } catch (error) {
      rethrowIn(database)(error);
    } finally {
      await table.close?.();
    }
  }
}

/** If the store leaves a field's type open, as SQLite does for an expression, every query runs before a row comes out. */
async function tableOf(statements: AsyncIterable<SqlStatement>, database: Database, scope: StepScope): Promise<Table> {
  const { signal, log } = scope;
  const told = new Set<string>();
  const notify = ({ message }: Notice): void => {
    if (!told.has(message)) log.write('warn', message);
    told.add(message);
  };
  const results = resultsOf(statements, database, { notify, signal });
  const close = async (): Promise<void> => void (await results.return(undefined));
  const { value: fields = [] } = await results.next();
  const table = { fields: fields as Fields, isOneShot: true, batches: () => results as AsyncIterable<RawBatch>, close };
  const reading = new Reading(table, {}, database.label);
  scope.defer(() => reading.close());
  const findings = await reading.survey(new Pins(), { signal });
  findings.typing.notices.forEach(notify);
  const batches = reading.batches(findings, { signal });
  // Even if no row is wanted, the query must end before a target locks the database.
  return { fields: findings.typing.fields, batches: iteratorOf(() => batches.next(), close) };
}

/**
 * The rows of a query, in place of those that come in. Given a function, it runs a query for each batch of them. Given
 * the query itself, it runs once, after any steps before it, and can begin a pipeline.
 */
export function query<Row = AnyRow>(
  location: string | URL,
  build: FixedSql | BuildSql<Row>,
  options: QueryOptions = {},
): Operator<Row> {
  checkOptionNames(options, ['batchSize']);
  const batchSize = checkedBatchSize(options);
  const fixed = typeof build === 'function' ? [] : fixedSql(build);
  async function* statementsFor(batches: AsyncIterable<Batch> | [], database: Database): AsyncGenerator<SqlStatement> {
    for await (const batch of batches) {
      if (typeof build === 'function')
        for await (const built of builtFor(batch, build, batchSize, database)) yield* built;
    }
    yield* fixed.map((each) => statementOf(each, database.runner));
  }
  return {
    name: 'query',
    settings: { location: String(location), build, batchSize },
    isSource: fixed.length > 0,
    async open(input, scope) {
      const database = await connect(location, scope);
      const batches = input.count > 0 ? (await input.typed()).batches : [];
      return tableOf(statementsFor(batches as AsyncIterable<Batch> | [], database), database, scope);
    },
  };
}
