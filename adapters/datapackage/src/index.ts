import type { Adapter } from '@decant/core';

export const datapackageAdapter: Adapter = {};
