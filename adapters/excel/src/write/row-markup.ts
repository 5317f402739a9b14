import { type Epoch, isTemporal, serialOfIso, textOf } from '@decant/core';
import { columnLetters } from '../sheet/address.ts';
import { escapeOffice } from '../xml/escapes.ts';
import type { Cell } from './columns.ts';
import type { Placed } from './placement.ts';
import type { StagedRows } from './staged-rows.ts';
import type { Styles } from './styles.ts';

const CHUNK_CHARACTERS = 1 << 16;

/** Gives a cell's markup from the end of its address on. */
type CellEncoder = (cell: NonNullable<Cell>) => string;

/** Text is inline: a table of shared strings would grow with the rows. */
function textCell(text: string, style: number): string {
  const isPadded = text.length !== text.trim().length || text.includes('\n');
  return `" s="${style}" t="inlineStr"><is><t${isPadded ? ' xml:space="preserve"' : ''}>${escapeOffice(text)}</t></is></c>`;
}

function encoderFor({ column }: Placed, styles: Styles, epoch: Epoch): CellEncoder {
  const textStyle = styles.withFormat(column.textFormat);
  if (column.misfit !== undefined) return (cell) => textCell(textOf(cell), textStyle);
  const style = styles.withFormat(column.format);
  if (isTemporal(column.field.type)) return (cell) => `" s="${style}"><v>${serialOfIso(String(cell), epoch)}</v></c>`;
  return (cell) => {
    if (typeof cell === 'string') return textCell(cell, textStyle);
    return typeof cell === 'number'
      ? `" s="${style}"><v>${cell}</v></c>`
      : `" s="${style}" t="b"><v>${Number(cell)}</v></c>`;
  };
}

export function headerMarkup(placed: readonly Placed[], styles: Styles): string {
  const style = styles.header;
  const cells = placed.map(
    ({ column, index }) => `<c r="${columnLetters(index)}1${textCell(column.field.name, style)}`,
  );
  return `<row r="1">${cells.join('')}</row>`;
}

/** The styles are added at once; the rows are made as they are asked for. */
export function rowMarkup(
  rows: StagedRows,
  placed: readonly Placed[],
  firstRow: number,
  styles: Styles,
  epoch: Epoch,
): Iterable<string> {
  const encoders = placed.map((place) => encoderFor(place, styles, epoch));
  const openers = placed.map(({ index }) => `<c r="${columnLetters(index)}`);
  function* chunks(): Generator<string> {
    let rowNumber = firstRow;
    let markup = '';
    for (const { length, cells } of rows.runs(placed.map(({ column }) => column))) {
      for (let row = 0; row < length; row++) {
        const number = String(rowNumber++);
        markup += `<row r="${number}">`;
        for (let column = 0; column < cells.length; column++) {
          const cell = cells[column][row] ?? null;
          if (cell !== null) markup += openers[column] + number + encoders[column](cell);
        }
        markup += '</row>';
        if (markup.length < CHUNK_CHARACTERS) continue;
        yield markup;
        markup = '';
      }
    }
    yield markup;
  }
  return chunks();
}
