import { conformanceTests } from '@decant/testkit';
import { openStore } from 'decant';
import { describe, test } from 'vitest';
import { scratch } from '../../../test/helpers.ts';

describe('a workbook', () => {
  const createStore = () => openStore(scratch()('book.xlsx'));
  for (const { name, run } of conformanceTests({ createStore, supports: ['append'], longestText: 32_767 })) {
    test(name, run);
  }
});
