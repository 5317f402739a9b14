import { expect, test } from 'vitest';
import { inPageWords } from '../../src/page/browser/files/wording.ts';

test.each([
  ['From line 1: "Try \\" --range". Use --header.', 'From line 1: "Try \\" --range". Use “Header line”.'],
  ['Use --pad-short-rows; or --range 1:3.', 'Use “Fill short rows with nulls”; or “Range” 1:3.'],
  ['Too many rows. Use --limit, or another format.', 'Too many rows. Use another format.'],
  ['The service can be started with --allow-address.', 'The service can be started with --allow-address.'],
])('the page names its own settings: %s', (message, shown) => {
  expect(inPageWords(message)).toBe(shown);
});
