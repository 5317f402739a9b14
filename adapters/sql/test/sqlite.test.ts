import { conformanceTests } from '@decant/testkit';
import { openStore } from 'decant';
import { describe, test } from 'vitest';
import { scratch } from '../../../test/helpers.ts';

describe('SQLite conforms', () => {
  const createStore = () => openStore(scratch()('test.db'));
  for (const { name, run } of conformanceTests({ createStore, supports: ['types', 'keys', 'append', 'upsert'] })) {
    test(name, run);
  }
});
