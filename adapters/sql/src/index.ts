import type { Driver } from '@decant/core';
import { mysqlDriver } from './mysql/driver.ts';
import { postgresDriver } from './postgres/driver.ts';
import { sqliteDriver } from './sqlite/driver.ts';

export { fromKnex, type KnexInstance } from './knex/from-knex.ts';

export const sqlDrivers: readonly Driver[] = [sqliteDriver, postgresDriver, mysqlDriver];
