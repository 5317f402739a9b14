import type { Driver } from '@decant/core';
import { sqliteDriver } from './sqlite/driver.ts';

export const sqlDrivers: readonly Driver[] = [sqliteDriver];
