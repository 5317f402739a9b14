import { ByteWriter } from '../batch/byte-writer.ts';
import { textColumnOf } from '../batch/pack-text.ts';
import { NULL_BOUND, type TextColumn } from '../batch/text-column.ts';
import { type Field, isTemporal } from '../field.ts';
import { patternReader } from '../spelling/patterns.ts';
import { digitOffsets, Stencils } from '../spelling/stencils.ts';
import { DigitTemplate, type Template, TimeTemplate } from '../spelling/templates.ts';
import { inOrder, readTime } from '../spelling/times.ts';
import { DOUBLE_DIGITS } from '../values/decimal.ts';

/** Converts text to a field's type, reading in full only the first cell of each stencil and those that are odd. */
export class StencilConverter {
  readonly #field: Field;
  readonly #stencils = new Stencils<Template>();

  private constructor(field: Field) {
    this.#field = field;
  }

  /** Nothing if two cells of one stencil could be read in different ways, as where -999 is a marker. */
  static for(field: Field): StencilConverter | undefined {
    const hasOddMarker = field.missingValues?.some((marker) => /\d/.test(marker));
    return hasOddMarker || field.type === 'json' || field.type === 'binary' ? undefined : new StencilConverter(field);
  }

  /** `readCell` gives a cell's plain text, which is empty for null; or nothing, if it is a bad cell. */
  convert(column: TextColumn, readCell: (row: number) => string | undefined): TextColumn {
    const { bounds, step, length } = column;
    const { bytes } = column.text;
    const writer = new ByteWriter(length * 12);
    const cells = new Int32Array(length * 2).fill(NULL_BOUND);
    for (let row = 0, at = column.first; row < length; row++, at += step) {
      const start = bounds[at];
      const end = bounds[at + 1];
      if (start === end) continue;
      const first = writer.length;
      const template = this.#stencils.find(bytes, start, end);
      if (!template?.write(bytes, start, writer)) {
        const plain = readCell(row);
        if (plain === undefined) continue;
        writer.text(plain);
        if (template === undefined) this.#learn(bytes.subarray(start, end), plain);
      }
      if (writer.length === first) continue;
      cells[row * 2] = first;
      cells[row * 2 + 1] = writer.length;
    }
    return textColumnOf(writer, cells, this.#field.type, column.original ?? column);
  }

  #learn(cell: Buffer, plain: string): void {
    this.#stencils.learn(cell, () => {
      const { type } = this.#field;
      const digitCount = digitOffsets(cell).length;
      if (isTemporal(type) && digitCount > 0) return this.#timeTemplate(cell, plain);
      return type === 'float' && digitCount > DOUBLE_DIGITS ? null : DigitTemplate.of(cell, plain);
    });
  }

  #timeTemplate(cell: Buffer, plain: string): Template | null {
    const { pattern, order } = this.#field.spelling ?? {};
    const text = cell.toString().trim();
    if (pattern !== undefined) return patternReader(pattern)(text) ? TimeTemplate.of(cell, pattern, plain) : null;
    const found = readTime(text)?.pattern;
    return found ? TimeTemplate.of(cell, order ? inOrder(found, order) : found, plain) : null;
  }
}
