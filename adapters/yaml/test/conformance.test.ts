import { conformanceTests } from '@decant/testkit';
import { openStore } from 'decant';
import { describe, test } from 'vitest';
import { scratch } from '../../../test/helpers.ts';

describe('a folder of YAML files', () => {
  const createStore = () => openStore(scratch()(), { format: 'yaml' });
  for (const { name, run } of conformanceTests({ createStore, supports: ['append'] })) test(name, run);
});
