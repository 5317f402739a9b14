import type { Driver } from '@decant/core';

export const remoteDrivers: readonly Driver[] = [];
