// Runs against Google itself, and DELETES EVERY TABLE of the dataset at DECANT_LIVE_BIGQUERY.
import { conformanceTests } from '@decant/testkit';
import { openStore } from 'decant';
import { describe, test } from 'vitest';

const { DECANT_LIVE_BIGQUERY: url = '', GOOGLE_APPLICATION_CREDENTIALS: credentials } = process.env;

describe.skipIf(!url || !credentials)('BigQuery, live', { timeout: 600_000 }, () => {
  const createStore = async () => {
    const store = openStore(url);
    for (const name of await store.datasetNames()) await store.destroyDataset(name);
    return store;
  };
  for (const { name, run } of conformanceTests({ createStore, supports: ['types', 'append'] })) test(name, run);
});
