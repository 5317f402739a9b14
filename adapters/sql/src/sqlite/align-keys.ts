import { isTemporal, parsePlain, scanTimeText, ValueColumn } from '@decant/core';
import type { SqlValue } from '../contracts.ts';
import type { Layout } from '../load/layout.ts';
import { stagedColumn } from '../load/merge-sql.ts';
import { doubleQuoted } from '../standard-sql.ts';
import { type Handle, runScript } from './file.ts';
import { converterTo } from './values.ts';

/** SQLite compares times as text. Staged keys have one spelling, but the table may have the same time in another. */
export function alignTimeKeys(handle: Handle, layout: Layout, staging: string): void {
  const parts = layout.key.map((column, index) => {
    const staged = stagedColumn(layout, column);
    const own = `t.${doubleQuoted(column.name)}`;
    const { type } = column.field;
    const isTime = isTemporal(type) && type !== 'date';
    return {
      staged,
      own,
      type,
      isTime,
      convert: converterTo(staged),
      asStaged: isTime ? `decant_key(${index}, ${own})` : own,
    };
  });
  const times = parts.filter(({ isTime }) => isTime);
  if (times.length === 0) return;
  handle.function('decant_key', { deterministic: true }, (index: number, stored: SqlValue) => {
    const { convert, type } = parts[index];
    if (typeof stored !== 'string' || scanTimeText(stored) < 0 || stored.length === 'yyyy-mm-dd'.length) return stored;
    return convert(new ValueColumn([parsePlain(stored, type)]))[0];
  });
  const conditions = [
    // Rows from before the staged ones, in any zone, need not be looked at.
    ...times.flatMap(({ own, staged, type }) =>
      type === 'time' ? [] : [`${own} >= (SELECT coalesce(date(MIN(${staged.name}), '-2 days'), '') FROM ${staging})`],
    ),
    `(${times.map(({ own, asStaged }) => `${own} <> ${asStaged}`).join(' OR ')})`,
    ...parts.map(({ staged, asStaged }) => `${asStaged} = s.${staged.name}`),
  ];
  const assignments = times.map(({ staged, own }) => `${staged.name} = ${own}`);
  runScript(
    handle,
    `UPDATE ${staging} AS s SET ${assignments.join(', ')} FROM main.${layout.sql} t WHERE ${conditions.join(' AND ')}`,
  );
}
