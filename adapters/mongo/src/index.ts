import type { Driver } from '@decant/core';

export const mongoDrivers: readonly Driver[] = [];
