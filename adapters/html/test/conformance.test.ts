import { conformanceTests } from '@decant/testkit';
import { openStore } from 'decant';
import { describe, test } from 'vitest';
import { scratch } from '../../../test/helpers.ts';

describe('a page', () => {
  const createStore = () => openStore(scratch()('page.html'));
  for (const { name, run } of conformanceTests({ createStore, supports: ['types', 'append'] })) test(name, run);
});
