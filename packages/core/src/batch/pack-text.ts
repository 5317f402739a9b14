import { ByteWriter } from './byte-writer.ts';
import type { Column } from './column.ts';
import { TextBuffer } from './text-buffer.ts';
import { NULL_BOUND, TextColumn, type TextType } from './text-column.ts';

/** Packs strings into a `TextColumn`. They must be well formed: UTF-8 can't hold half a surrogate pair. */
export function packText(cells: readonly (string | null)[], type: TextType, original?: Column): TextColumn {
  const writer = new ByteWriter(cells.length * 12);
  const bounds = new Int32Array(cells.length * 2).fill(NULL_BOUND);
  for (let row = 0; row < cells.length; row++) {
    const cell = cells[row];
    if (cell === null) continue;
    bounds[row * 2] = writer.length;
    writer.text(cell);
    bounds[row * 2 + 1] = writer.length;
  }
  writer.text('    ');
  const text = new TextBuffer(writer.written());
  return new TextColumn(text, { bounds, first: 0, step: 2, length: cells.length }, type, original);
}
