/** Text that means null in a column that is otherwise numbers, dates or booleans. */
export const MISSING_MARKERS: readonly string[] = [
  ...['N/A', 'n/a', 'N/a', 'NA', 'na', 'n.a.', 'N.A.', '#N/A'],
  ...['NULL', 'Null', 'null', 'None', 'none', 'nil', '\\N'],
  ...['-', '--', '---', '–', '—', '?', '.', '..'],
];
