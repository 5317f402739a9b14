// A table is cut by ctid, the key that every table has. Such ranges are even, need no index, and keep the rows' order.
import type { Partition } from '@decant/core';
import type { PostgresClient } from './client.ts';

/** 8 MB. */
const FEWEST_PAGES = 1024;
const MOST_RANGES = 256;

/** The pages of its largest heap and of all. No row for what has no pages of its own, such as a view, and before version 14, which would scan all for each range. */
const PAGES = `
  WITH RECURSIVE family(oid) AS (
    SELECT $1::regclass::oid UNION SELECT inhrelid FROM pg_inherits JOIN family ON inhparent = family.oid
  )
  SELECT max(pg_relation_size(oid)) / current_setting('block_size')::int, sum(pg_relation_size(oid)) / current_setting('block_size')::int
  FROM family JOIN pg_class USING (oid)
  HAVING bool_and(relkind IN ('r', 'p', 'm')) AND has_table_privilege($1::regclass, 'SELECT')
    AND current_setting('server_version_num')::int >= 140000`;

export function rangeOf({ start, end, firstRow }: Partition): { condition: string; firstRow: number } | undefined {
  if (start === undefined) return undefined;
  const condition = `ctid >= '(${Number(start)},0)'::tid AND ctid < '(${Number(end)},0)'::tid`;
  return { condition, firstRow: Number(firstRow) };
}

/** Call it inside the snapshot, for pages that are added later hold none of its rows. */
export async function pageRanges(client: PostgresClient, table: string): Promise<Partition[]> {
  const [longest = 0, total = 0] = (await client.lookUp(PAGES, [table])).rows[0]?.map(Number) ?? [];
  const step = Math.ceil(longest / Math.min(MOST_RANGES, Math.ceil(total / FEWEST_PAGES)));
  const ranges: Partition[] = [];
  for (let start = 0, firstRow = 1; start < longest; start += step) {
    const range = { start, end: start + step, firstRow };
    const [[count]] = (await client.lookUp(`SELECT count(*) FROM ${table} WHERE ${rangeOf(range)?.condition}`)).rows;
    if (Number(count) > 0) ranges.push(range);
    firstRow += Number(count);
  }
  return ranges.length > 0 ? ranges : [{}];
}
