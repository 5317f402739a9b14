import type { Driver } from '@decant/core';
import { postgresDriver } from './postgres/driver.ts';
import { sqliteDriver } from './sqlite/driver.ts';

export const sqlDrivers: readonly Driver[] = [sqliteDriver, postgresDriver];
