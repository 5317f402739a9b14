import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';

/** It is part of the build, so users don't install it. */
const BUNDLED = ['commander'];

test('docs/architecture.md gives a reason for each library, and for no other', () => {
  const { dependencies, peerDependencies } = JSON.parse(readFileSync('package.json', 'utf8'));
  const [, table] = readFileSync('docs/architecture.md', 'utf8').split('## Libraries');
  const listed = [...table.matchAll(/^\| `(.+?)` \|/gm)].map(([, name]) => name);
  expect(listed.sort()).toEqual([...Object.keys({ ...dependencies, ...peerDependencies }), ...BUNDLED].sort());
});
