import type { Adapter } from '@decant/core';

export const htmlAdapter: Adapter = {};
