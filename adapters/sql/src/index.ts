import type { Driver } from '@decant/core';

export const sqlDrivers: readonly Driver[] = [];
