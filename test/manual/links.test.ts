import { existsSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { BLOCKS, PAGES, proseOf } from './pages.ts';

function linksIn(page: string) {
  const prose = proseOf(PAGES.get(page)).replace(/`[^`\n]*`/g, '');
  return [...prose.matchAll(/\]\((?!https?:)([^)#]*)(?:#([^)]*))?\)/g)].map(([, path, anchor]) => ({
    path: path ? join(dirname(page), path) : page,
    anchor,
  }));
}

/** As GitHub makes them. */
function anchorsIn(page: string) {
  return [...proseOf(PAGES.get(page) ?? '').matchAll(/^#+ (.*)/gm)].map(([, heading]) =>
    heading
      .toLowerCase()
      .replace(/[^\p{L}\p{N} _-]/gu, '')
      .replaceAll(' ', '-'),
  );
}

test.each([...PAGES.keys()])('every link in %s leads to a file, and to a heading in it', (page) => {
  const isBroken = ({ path, anchor }) => !existsSync(path) || (anchor && !anchorsIn(path).includes(anchor));
  expect(linksIn(page).filter(isBroken)).toEqual([]);
});

test('the README links to every page', () => {
  const linked = ['README.md', ...linksIn('README.md').map(({ path }) => path)];
  expect([...PAGES.keys()].filter((page) => !linked.includes(page))).toEqual([]);
});

test.each(BLOCKS.filter(({ mark }) => mark?.includes('/')))('$place shows $mark as it is', ({ mark, code }) => {
  expect(code).toBe(readFileSync(mark, 'utf8'));
});
