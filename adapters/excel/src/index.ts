import type { Adapter } from '@decant/core';

export const excelAdapter: Adapter = {};
