export { type ExecuteOptions, execute } from './execute.ts';
export { type HttpJsonOptions, httpJson } from './http-json.ts';
export type { JsonPage, JsonPath, Paging } from './paging.ts';
export { type QueryOptions, query } from './query.ts';
export { type Sql, sql } from './sql.ts';
export type { BuildSql } from './statements.ts';
