import { conformanceTests } from '@decant/testkit';
import { openStore } from 'decant';
import { describe, test } from 'vitest';
import { scratch } from '../../../test/helpers.ts';

describe.each(['new/datapackage.json', 'package.zip'])('%s', (file) => {
  const createStore = () => openStore(scratch()(file));
  for (const { name, run } of conformanceTests({ createStore, supports: ['types', 'append'] })) test(name, run);
});
