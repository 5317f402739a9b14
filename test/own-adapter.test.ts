import { readFileSync } from 'node:fs';
import { openStore } from 'decant';
import { conformanceTests } from 'decant/testkit';
import { expect, test } from 'vitest';
import '../examples/json-rows.js';
import { scratch } from './helpers.ts';

test('the manual shows the example as it is', () => {
  expect(readFileSync('docs/adapters.md', 'utf8')).toContain(readFileSync('examples/json-rows.js', 'utf8'));
});

const createStore = () => openStore(scratch()(), { format: 'rows' });
for (const { name, run } of conformanceTests({ createStore, supports: ['types', 'append'] })) test(name, run);
