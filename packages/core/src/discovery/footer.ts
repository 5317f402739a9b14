// Finds the notes and the totals below a table. When in doubt a row stays, as data or as an error.

import type { Notify } from '../notice.ts';
import { counted, quote } from '../wording.ts';
import type { Grid } from './grid.ts';
import type { Layout } from './layout.ts';
import { isTyped, type RowSketch, wordCount } from './sketch.ts';
import { holdsSums, isLabelledTotal } from './totals.ts';

const NOTE_WORD =
  /^(?:sources?|data source|notes?|n\.?b\.?|footnotes?|copyright|disclaimer|confidential|(?:report |file |data )?(?:generated|exported|extracted|printed|created|downloaded|prepared|produced)|(?:last )?updated|end of|quelle|stand|hinweis|fuente|notas?|fonte|bron|remarques?)\b/i;
const NOTE_SIGN = /^(?:[*†‡©]|#+ |\(c\) |\(?\d+ (?:rows?|records?)\b|page \d+ of|[([]\w[)\]] \p{L}|```|-{3,}|={3,})/iu;

/** It says that it is a note: "Source: …", "* Estimated". */
function announcesNote({ lead, filled }: RowSketch): boolean {
  return (
    NOTE_SIGN.test(lead) ||
    (NOTE_WORD.test(lead) && (lead.includes(':') || (filled.length === 1 && /^\w+ (on|by|at|from|of) /.test(lead))))
  );
}

/** Too sparse, or too wordy, to be a row of the table. */
function couldBeNote(row: RowSketch, { names, kinds }: Layout): boolean {
  if (row.filled.length === 1) return names.length > 1 || row.afterGap;
  const hasValue = row.filled.some((column) => isTyped(kinds[column]) && row.kindAt(column) === kinds[column]);
  const isSparse = row.filled.length * 2 <= names.length;
  if (announcesNote(row)) return !hasValue || isSparse || row.texts.length < names.length || row.afterGap;
  return isSparse && row.filled.length === 2 && row.filled.some((column) => wordCount(row.texts[column]) > 2);
}

function isSurelyNote(row: RowSketch, layout: Layout, afterGap: boolean): boolean {
  const [column] = row.filled;
  const values = layout.sample
    .filter((other) => other.position < row.position)
    .map((other) => other.texts[column] ?? '');
  // With nothing to set it apart, a row of the table's width that has several values is data, whatever they say.
  const isSetApart = afterGap || row.texts.length < layout.names.length;
  if (!isSetApart && row.filled.length > 1 && !row.lead.endsWith(':')) return false;
  // In a single column of text, a blank line is a null and a sign such as * may start a value.
  if (layout.names.length === 1 && !isTyped(layout.kinds[0]) && !NOTE_WORD.test(row.lead)) return false;
  if (announcesNote(row)) return afterGap || !values.some((text) => NOTE_SIGN.test(text) || NOTE_WORD.test(text));
  if (row.filled.length > 1 || layout.names.length === 1 || row.kindAt(column) !== 'text') return false;
  const words = wordCount(row.lead);
  if (isTyped(layout.kinds[column])) return words >= (afterGap ? 1 : 2);
  if (afterGap && NOTE_WORD.test(row.lead)) return true;
  if (!isSetApart) return false;
  const mostWords = Math.max(1, ...values.map(wordCount));
  return words >= (afterGap ? Math.max(4, mostWords + 1) : Math.max(7, mostWords * 2));
}

/**
 * Gives the position at which the footer starts among a table's last rows, if it has one.
 * `rowsAbove` reads the table again up to a position, and is called only if a row is labelled as a total.
 */
export async function findFooter(
  last: readonly RowSketch[],
  layout: Layout,
  rowsAbove: (position: number) => AsyncIterable<Grid>,
  notify: Notify,
): Promise<number | undefined> {
  const { unit } = layout;
  const isTotal = (row: RowSketch): boolean => layout.names.length > 1 && isLabelledTotal(row);
  const lastFull = last.findLastIndex((row) => isTotal(row) || !couldBeNote(row, layout));
  let notes = last.slice(lastFull + 1);
  let start: number | undefined;

  const total = last[lastFull];
  if (total && isTotal(total)) {
    const { position } = total;
    const isSum = await holdsSums(total, rowsAbove(position));
    const message = isSum
      ? `Left out the totals on ${unit} ${position}: its figures are the sums of their columns.`
      : `The row on ${unit} ${position} is labelled as a total, but its figures don't show it to be the sum of those above, so it is kept. To leave it out, use --range 1:${position - 1}.`;
    notify({ code: isSum ? 'TOTALS_SKIPPED' : 'TOTALS_KEPT', message, lines: [position] });
    if (isSum) start = position;
  }
  if (start === undefined) {
    const first = notes.findIndex((row) => isSurelyNote(row, layout, row.afterGap && !layout.isDoubleSpaced));
    notes = first < 0 ? [] : notes.slice(first);
    start = notes[0]?.position;
  }
  if (notes.length > 0) {
    const message = `Left out ${counted(notes.length, unit)} below the table, from ${unit} ${notes[0].position}: ${quote(notes[0].summary)}. To read them, use --range.`;
    notify({ code: 'NOTES_SKIPPED', message, lines: notes.map(({ position }) => position) });
  }
  return start;
}
