import { parseLocation } from '@decant/core';
import { expect, test } from 'vitest';

test.each([
  ['postgres://app:s3cret@db:5432/shop#t', 'postgres://app:***@db:5432/shop', 't'],
  ['postgres://app:s3@cret@[::1]/shop#sales.t', 'postgres://app:***@[::1]/shop', 'sales.t'],
  ['postgres://app:s3/cr#et@db/shop#t', 'postgres://app:***@db/shop', 't'],
  ['mysql://app:s3#cr@et@db/shop', 'mysql://app:***@db/shop', undefined],
  ['mongodb://app:s3cret@a:1,b:2/shop#sent@night', 'mongodb://app:***@a:1,b:2/shop', 'sent@night'],
  ['postgres://db/shop?password=s3cret#a@b/c', 'postgres://db/shop?password=***', 'a@b/c'],
])('%s is shown without its password', (text, label, dataset) => {
  const location = parseLocation(text);
  expect([location.label, location.dataset]).toEqual([label, dataset]);
});

test.each([
  'mongodb://app:s3cr@t/pa#ss:1@127.0.0.1/db#t',
  'postgres://app:s3cr@t#x@db',
  'postgres://app:123/s3cr@db/shop',
  'postgres://app:s3cr/t@db/shop#a@b',
])('%s is refused as ambiguous, and none of it is shown', (text) => {
  expect(() => parseLocation(text)).toThrow(/^A \w+:\/\/ location is ambiguous[^@]*write @ as %40[^@]*$/);
});

test('an @ in the path of a web address is no password', () => {
  const url = 'https://localhost:8080/@scope/data.json';
  expect(parseLocation(`${url}#t`)).toMatchObject({ address: url, dataset: 't' });
});
