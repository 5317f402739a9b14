// Columns of text in memory that two threads share. Posting them would copy them twice, into fresh memory each time.
import { TextBuffer, TextColumn, type TextType } from '@decant/core';
import type { TypedTexts } from '../statistics/by-storage-type.ts';
import type { StorageType } from '../statistics/summary.ts';

type Span = readonly [offset: number, length: number];

interface SharedColumn {
  readonly storageType: StorageType;
  readonly type: TextType;
  readonly text: Span;
  readonly bounds: Span;
  readonly first: number;
  readonly step: number;
}

export interface SharedBatch {
  readonly memory: SharedArrayBuffer;
  /** The positions lie at the start of the memory. */
  readonly length: number;
  readonly fields: readonly (readonly SharedColumn[])[];
}

/** Copies the texts of some fields into `spare`, or into new memory if that is too small. */
export function share(
  fields: readonly TypedTexts[],
  positions: ArrayLike<number>,
  spare: SharedArrayBuffer | undefined,
): SharedBatch {
  // Most often, all the columns of a batch lie in one buffer.
  const spans = new Map<Buffer | Int32Array, Span>();
  let size = positions.length * Float64Array.BYTES_PER_ELEMENT;
  const place = (array: Buffer | Int32Array): Span => {
    let span = spans.get(array);
    if (!span) {
      span = [size, array.length];
      spans.set(array, span);
      size += Math.ceil(array.byteLength / 4) * 4;
    }
    return span;
  };
  const shared = fields.map((texts) =>
    texts.map(([storageType, { type, text, bounds, first, step }]) => ({
      storageType,
      type,
      text: place(text.bytes),
      bounds: place(bounds),
      first,
      step,
    })),
  );
  const memory = spare && spare.byteLength >= size ? spare : new SharedArrayBuffer(Math.ceil(size * 1.25));
  new Float64Array(memory, 0, positions.length).set(positions);
  // Into shared memory, `set` moves one byte at a time unless both ends are aligned alike. `fill` is a plain copy.
  for (const [{ buffer, byteOffset, byteLength }, [offset]] of spans)
    if (byteLength > 0) Buffer.from(memory, offset, byteLength).fill(new Uint8Array(buffer, byteOffset, byteLength));
  return { memory, length: positions.length, fields: shared };
}

export function unshare({ memory, length, fields }: SharedBatch): { fields: TypedTexts[]; positions: Float64Array } {
  const buffers = new Map<Span, TextBuffer>();
  const columnOf = ({ type, text, bounds, first, step }: SharedColumn): TextColumn => {
    const buffer = buffers.get(text) ?? new TextBuffer(Buffer.from(memory, ...text));
    buffers.set(text, buffer);
    return new TextColumn(buffer, { bounds: new Int32Array(memory, ...bounds), first, step, length }, type);
  };
  return {
    fields: fields.map((columns) => columns.map((column) => [column.storageType, columnOf(column)])),
    positions: new Float64Array(memory, 0, length),
  };
}
