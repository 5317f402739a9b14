import type { Adapter } from '@decant/core';

export const bigqueryAdapter: Adapter = {};
