import { conformanceTests } from '@decant/testkit';
import { openStore } from 'decant';
import { describe, test } from 'vitest';
import { scratch } from '../../../test/helpers.ts';

describe.each(['json', 'ndjson'])('a folder of %s files', (format) => {
  const createStore = () => openStore(scratch()(), { format });
  for (const { name, run } of conformanceTests({ createStore, supports: ['append'] })) test(name, run);
});
