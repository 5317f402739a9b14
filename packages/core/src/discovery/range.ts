import { RunError } from '../errors.ts';
import { quote } from '../wording.ts';
import { columnsBetween, type Grid, rowsBetween } from './grid.ts';

const RANGE = /^([A-Z]*)([1-9]\d*)?(?::([A-Z]*)([1-9]\d*)?)?$/i;

function columnNumber(letters: string): number {
  return [...letters.toUpperCase()].reduce((number, letter) => number * 26 + letter.charCodeAt(0) - 64, 0);
}

/** Keeps what lies in a range of lines (`5:200`, `5:`) or of cells (`B5:F200`, `B5`), and stops reading after it. */
export function clipperFor(text: string): (grids: AsyncIterable<Grid>) => AsyncIterable<Grid> {
  const [match, left = '', top = '1', right = '', bottom] = RANGE.exec(text) ?? [];
  const [firstLine, endLine] = [Number(top), bottom ? Number(bottom) + 1 : Number.POSITIVE_INFINITY];
  const [firstColumn, endColumn] = [
    Math.max(0, columnNumber(left) - 1),
    columnNumber(right) || Number.POSITIVE_INFINITY,
  ];
  if (!match || firstLine >= endLine || firstColumn >= endColumn) {
    throw new RunError('INVALID_OPTION', `${quote(text)} is not a range.`, {
      hint: 'Give lines, as in 5:200 or 5:, or cells, as in B5:F200.',
    });
  }
  return async function* (grids) {
    for await (const grid of grids) {
      const rows = rowsBetween(grid, firstLine, endLine);
      yield left || right ? columnsBetween(rows, firstColumn, endColumn) : rows;
      if (grid.positions[grid.positions.length - 1] >= endLine) return;
    }
  };
}
