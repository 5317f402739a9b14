import { distinctNames, quote, RunError } from '@decant/core';

const NOT_IN_TABLE_ID = /[^\p{L}\p{M}\p{N}\p{Pc}\p{Pd}\p{Zs}]/gu;
const RESERVED_PREFIX = /^(?=\d|_(TABLE_|FILE_|PARTITION|ROW_TIMESTAMP|_ROOT__|COLIDENTIFIER|CHANGE_))/i;
/** Of the 300 characters allowed, some are left for a number that tells names apart. */
const LONGEST_COLUMN = 290;

/** A character that a table's id can't have is written as its code: `a.b` is `a_x002e_b`. */
export function tableIdOf(name = ''): string {
  if (name === '') throw new RunError('INVALID_OPTION', `${quote(name)} can't be the name of a table.`);
  return name.replace(NOT_IN_TABLE_ID, (sign) => `_x${sign.codePointAt(0)?.toString(16).padStart(4, '0')}_`);
}

export function nameOfTable(tableId: string): string {
  return tableId.replace(/_x([\da-f]{4,5})_/g, (code, hex) => {
    const sign = String.fromCodePoint(Number.parseInt(hex, 16));
    return tableIdOf(sign) === code ? sign : code;
  });
}

/** Names of letters, digits and underscores, which differ from each other, and from those taken, in more than case. */
export function columnNamesFor(names: readonly string[], taken: readonly string[]): string[] {
  const plain = names.map((name) =>
    (name.replace(/\W/g, '_').replace(RESERVED_PREFIX, 'f_') || 'field').slice(0, LONGEST_COLUMN),
  );
  const distinct = distinctNames([...taken, ...plain].map((name) => name.toLowerCase())).slice(taken.length);
  return plain.map((name, index) => name + distinct[index].slice(name.length));
}
