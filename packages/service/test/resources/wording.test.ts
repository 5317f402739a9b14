import { expect, test } from 'vitest';
import { inPageWords } from '../../src/page/browser/files/wording.ts';
import { withApiAdvice } from '../../src/resources/advice.ts';

test.each([
  [
    'From line 1: "Try \\" --range `range`". Use --header.',
    'From line 1: "Try \\" --range `range`". Use `header`.',
    'From line 1: "Try \\" --range `range`". Use “Header line”.',
  ],
  [
    'Use --pad-short-rows; or --type a=date.',
    'Use `padShortRows`; or `types` a=date.',
    'Use “Fill short rows with nulls”; or “Type” a=date.',
  ],
  ['Too many rows. Use --limit, or another format.', 'Too many rows. Use another format.'],
  ['It is too deep. Leave it out with --select.', 'It is too deep.'],
  ['The service can be started with --allow-address.', 'The service can be started with --allow-address.'],
])('the API and the page name their own settings: %s', (message, told, shown = told) => {
  expect(withApiAdvice({ message, hint: message })).toEqual({ message: told, hint: told });
  expect(inPageWords(told)).toBe(shown);
});
