// Each database's code loads when it is first connected to, so that a job on files doesn't wait for it.
import type { Driver } from '@decant/core';
import { sqliteDriver } from './sqlite/driver.ts';

export { fromKnex, type KnexInstance } from './knex/from-knex.ts';

const postgresDriver: Driver = {
  name: 'postgres',
  accepts: ({ scheme }) => scheme === 'postgres' || scheme === 'postgresql',
  connect: async ({ address }) => (await import('./postgres/connect.ts')).connectToUrl(address),
};

const mysqlDriver: Driver = {
  name: 'mysql',
  accepts: ({ scheme }) => scheme === 'mysql' || scheme === 'mariadb',
  connect: async ({ address }) => (await import('./mysql/connect.ts')).connectToUrl(address),
};

export const sqlDrivers: readonly Driver[] = [sqliteDriver, postgresDriver, mysqlDriver];
