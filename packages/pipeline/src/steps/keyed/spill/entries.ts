// An entry is the lengths of a key and a value, and then their bytes. None outlives the process, so it has no version.
import { Span, type SpanWriter } from './span.ts';

export const ENTRY_HEAD = 8;
export const NO_BYTES = new Span();

/** Gives where the entry starts. */
export function writeEntry(out: SpanWriter, key: Span, value: Span): number {
  const at = out.length;
  out.reserve(ENTRY_HEAD);
  out.view.setInt32(at, key.end - key.start, true);
  out.view.setInt32(at + 4, value.end - value.start, true);
  out.length += ENTRY_HEAD;
  out.append(key).append(value);
  return at;
}

export function keyEndOf(view: DataView, entry: number): number {
  return entry + ENTRY_HEAD + view.getInt32(entry, true);
}

export class Entry {
  readonly key = new Span();
  readonly value = new Span();

  read(view: DataView, at: number): this {
    const keyEnd = keyEndOf(view, at);
    this.key.set(view, at + ENTRY_HEAD, keyEnd);
    this.value.set(view, keyEnd, keyEnd + view.getInt32(at + 4, true));
    return this;
  }
}

/** Gives the next entry, which is good until the next call, or nothing at the end. */
export type Cursor = () => Entry | undefined;
