import { publishSql, quote, RunError, type SqlParameter, type SqlRunner, type SqlStatement } from '@decant/core';
import type { Api } from './api.ts';
import { newJobReference, runJob } from './jobs.ts';
import { parameterOf } from './parameters.ts';
import { queryConfiguration, runQuery } from './read/query.ts';
import { listedTable } from './read/table.ts';

/** A parameter has a type even when it is null, and a wrong one is an error. The word NULL suits any. */
function isBareNull({ value, type }: SqlParameter): boolean {
  return value === null && type === undefined;
}

function boundIn({ parameters }: SqlStatement): SqlParameter[] {
  return parameters.filter((parameter) => !isBareNull(parameter));
}

/** Each statement is a job of its own, so no transaction spans them. */
export function runnerFor(api: Api): SqlRunner {
  return {
    store: 'BigQuery',
    mostParameters: 10_000,
    quote(name) {
      // Even between backticks, a dot leads to another dataset.
      if (!/[`\\.\p{Cc}]/u.test(name)) return `\`${name}\``;
      throw new RunError('INVALID_OPTION', `BigQuery doesn't allow ${quote(name)} as a name.`);
    },
    placeholder(parameter) {
      parameterOf(parameter);
      return isBareNull(parameter) ? 'NULL' : '?';
    },
    async query(statement, request) {
      return listedTable(api, await runQuery(api, statement.text, boundIn(statement), request.signal), request);
    },
    async execute(statements, { signal }) {
      for await (const statement of statements) {
        const query = queryConfiguration(api, statement.text, boundIn(statement));
        const jobReference = await newJobReference(api, signal);
        publishSql('BigQuery', statement.text);
        await runJob(api, { jobReference, configuration: { query } }, signal);
      }
    },
  };
}
