import { expect, test } from 'vitest';
import { scratch } from '../../../test/helpers.ts';
import { findScripts } from '../src/spec/find-script.ts';

test('a name that no file could have finds no script', () => {
  const path = scratch({ 'add.py': '' });
  const found = ['add', `a.${'x'.repeat(300)}`, `${'x'.repeat(300)}.add`].map((run) => findScripts(run, path()));
  expect(found).toEqual([[path('add.py')], [], []]);
});
