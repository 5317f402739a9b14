import type { DecimalMark } from '../field.ts';
import { readNumber } from '../spelling/numbers.ts';
import { cellCount, cellText, type Grid } from './grid.ts';
import type { RowSketch } from './sketch.ts';

const LABEL =
  /^(?:(?:grand|overall) )?(?:totals?|totale|totaal|totalt|totaux|sum|sums|summe|summa|suma|somme|gesamt(?:summe|ergebnis)?|insgesamt|razem|celkem|итого|всего|合计|合計|総計|总计|합계)(?![\p{L}\d])|\btotals?:?$/iu;
const MARKS: readonly DecimalMark[] = ['.', ','];

/** "Total Recall" may be a name. For its figures to be sums by chance, there would have to be few addends. */
const FEWEST_ADDENDS_OF_A_PHRASE = 3;

function figureColumns(row: RowSketch): number[] {
  return row.filled.filter((column) => row.kindAt(column) === 'number');
}

/** A label such as "Total", and otherwise only figures. */
export function isLabelledTotal(row: RowSketch): boolean {
  const others = row.filled.filter((column) => row.kindAt(column) !== 'number' && row.kindAt(column) !== 'marker');
  return others.length === 1 && LABEL.test(row.texts[others[0]]) && figureColumns(row).length > 0;
}

/** Whether each of a row's figures is the sum of its column in the given rows, to within the rounding of those figures. */
export async function holdsSums(total: RowSketch, above: AsyncIterable<Grid>): Promise<boolean> {
  const columns = figureColumns(total);
  const sums = MARKS.map(() => columns.map(() => ({ sum: 0, size: 0, count: 0, addends: 0 })));
  const read = (text: string): (string | undefined)[] => {
    const number = readNumber(text.replace(/ ?%$/, ''));
    return MARKS.map((mark) => number?.[mark]);
  };
  for await (const grid of above) {
    for (let row = 0; row < grid.positions.length; row++) {
      columns.forEach((column, index) => {
        if (column >= cellCount(grid, row)) return;
        read(cellText(grid, grid.rowStarts[row] + column)).forEach((plain, mark) => {
          if (!Number.isFinite(Number(plain))) return;
          const tally = sums[mark][index];
          tally.sum += Number(plain);
          tally.size += Math.abs(Number(plain));
          tally.count++;
          if (Number(plain) !== 0) tally.addends++;
        });
      });
    }
  }
  const label = total.filled.find((column) => LABEL.test(total.texts[column])) ?? 0;
  const isBareLabel = /^\P{L}*(grand|overall)?\P{L}*$/iu.test(total.texts[label].replace(LABEL, ''));
  // A figure before the label may be the row's number, and a sum of nothing proves nothing.
  const addendsIn = (tallies: (typeof sums)[number]): number =>
    tallies.reduce(
      (all, { sum, addends }, index) => all + (sum !== 0 && (columns[index] > label || addends > 2) ? addends : 0),
      0,
    );
  const isTelling = (tallies: (typeof sums)[number]): boolean =>
    addendsIn(tallies) >= (isBareLabel ? 1 : FEWEST_ADDENDS_OF_A_PHRASE);
  return sums.some(
    (tallies, mark) =>
      isTelling(tallies) &&
      tallies.every(({ sum, size, count }, index) => {
        const plain = read(total.texts[columns[index]])[mark] ?? 'NaN';
        const scale = /\.(\d+)/.exec(plain)?.[1].length ?? 0;
        // Rounded figures drift from their rounded sum, by about the root of their number.
        const rounding = 0.5 * 10 ** -scale * (scale > 0 ? 1 + Math.sqrt(count) : 1);
        return count > 0 && Math.abs(Number(plain) - sum) <= Math.min(rounding, size / 100) + size * 1e-12;
      }),
  );
}
