import type { Adapter } from '@decant/core';

export const gsheetsAdapter: Adapter = {};
