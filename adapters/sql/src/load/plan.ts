import { isNumeric } from '@decant/core';
import { mayOverflow } from '../columns/widen.ts';
import type { Layout } from './layout.ts';
import { MergeSql } from './merge-sql.ts';

function warnOfMisfits(layout: Layout): void {
  const { dialect, request } = layout;
  for (const [index, { type, field, existing }] of layout.columns.entries()) {
    const incoming = request.fields[index];
    if (
      incoming.type !== field.type &&
      !(isNumeric(incoming.type) && isNumeric(field.type)) &&
      field.type !== 'string'
    ) {
      layout.notify(
        'TYPE_DIFFERS',
        field.name,
        `is ${type}, but the source has ${incoming.type}. A value that doesn't convert would stop the load.`,
      );
    }
    if (!mayOverflow(dialect.nativeType(type), incoming)) continue;
    const outcome =
      existing && !request.evolve
        ? 'A value that needs them would stop the load; --evolve widens the column.'
        : 'If a value needs them, the column gets a wider type, or else is stored as text.';
    layout.notify('TYPE_TOO_NARROW', field.name, `may have more digits or characters than ${type} holds. ${outcome}`);
  }
}

/** The statements that a load would run on its table, as far as that is known without its rows. */
export function planOf(layout: Layout): string[] {
  warnOfMisfits(layout);
  const definition = layout.dialect.definitionOf(layout);
  if (!layout.table) return definition;
  const { deletion, writes } = new MergeSql(layout, 'staged_rows');
  return [...definition, ...(deletion ? [deletion] : []), ...writes.map((statement) => statement())];
}
