import { writeFileSync } from 'node:fs';
import { auditPartition, mergeAudits } from '@decant/quality';
import { audit, fromBytes, source } from 'decant';
import { expect, test } from 'vitest';
import { scratch } from '../../../test/helpers.ts';

const withRoundedDeviations = (result) => ({
  ...result,
  fields: result.fields.map((field) => ({ ...field, deviation: field.deviation?.toPrecision(12) })),
});

test('the parts of a file merge into its audit', async () => {
  const path = scratch()('a.csv');
  const lineOf = (_, row) =>
    row % 30_000 === 500
      ? '1,2,3,4,5,6,7'
      : `${row},${(row % 977) / 4},2024-01-1${row % 9},${row % 3 === 0},${`Note ${row % 50} `.repeat(row % 20)}`;
  writeFileSync(path, ['id,price,day,ok,note', ...Array.from({ length: 90_000 }, lineOf)].join('\n'));
  await using input = source(path);
  const parts = [];
  for (const partition of await input.partitions()) parts.push(await auditPartition(input, partition));
  const merged = await mergeAudits(input, parts);
  expect([parts.length, merged.badRows.count]).toEqual([3, 3]);
  expect(withRoundedDeviations(merged)).toEqual(withRoundedDeviations(await audit(path)));
});

test('a part of another version or table is refused', async () => {
  const [numbers, texts] = ['a\n1\n', 'a\nx\n'].map((text) => fromBytes(text, { name: 'a.csv' }));
  const part = await auditPartition(numbers, (await numbers.partitions())[0]);
  await expect(mergeAudits(texts, [part])).rejects.toThrow('other fields');
  await expect(mergeAudits(numbers, [part.with(0, 99)])).rejects.toThrow('format 99');
});
