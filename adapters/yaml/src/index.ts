import type { Adapter } from '@decant/core';

export const yamlAdapter: Adapter = {};
