import type { Table } from '@decant/core';

/** A format's table as a plain object, which can be spread, with the format's name among its facts. */
export function tableInFormat(table: Table, format: string): Table {
  return {
    fields: table.fields,
    facts: { format, ...table.facts },
    isOneShot: table.isOneShot,
    batches: table.batches.bind(table),
    partitions: table.partitions?.bind(table),
    fractionRead: table.fractionRead?.bind(table),
    close: table.close?.bind(table),
  };
}
