// Runs against Google itself, and DELETES EVERY SHEET of the spreadsheet that DECANT_LIVE_SPREADSHEET links to.
import { setTimeout } from 'node:timers/promises';
import { conformanceTests } from '@decant/testkit';
import { openStore } from 'decant';
import { describe, test } from 'vitest';

const { DECANT_LIVE_SPREADSHEET: url = '', GOOGLE_APPLICATION_CREDENTIALS: credentials } = process.env;

describe.skipIf(!url || !credentials)('Google Sheets, live', { timeout: 600_000 }, () => {
  const createStore = async () => {
    // Keeps within the quota of 60 requests a minute.
    await setTimeout(15_000);
    const store = openStore(url);
    for (const name of await store.datasetNames()) await store.destroyDataset(name);
    return store;
  };
  const enrolment = { createStore, supports: ['types', 'append'], longestText: 50_000 } as const;
  for (const { name, run } of conformanceTests(enrolment)) test(name, run);
});
