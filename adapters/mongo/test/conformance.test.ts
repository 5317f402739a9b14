import { conformanceTests } from '@decant/testkit';
import { openStore } from 'decant';
import { describe, test } from 'vitest';
import { lacks } from '../../../test/servers/server.ts';
import { DEPLOYMENTS, useMongo } from './helpers.ts';

describe.skipIf(lacks('mongod')).each(DEPLOYMENTS)('MongoDB, $name', (options) => {
  const newDatabase = useMongo(options);
  const createStore = async () => openStore((await newDatabase()).url);
  const supports = ['types', 'keys', 'append', 'upsert'] as const;
  for (const { name, run } of conformanceTests({ createStore, supports })) test(name, run);
});
