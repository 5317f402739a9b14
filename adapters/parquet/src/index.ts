import type { Adapter } from '@decant/core';

export const parquetAdapter: Adapter = {};
