import type { Spool } from '@decant/core';
import { type Cursor, Entry, writeEntry } from './entries.ts';
import { type Span, SpanWriter, viewOf } from './span.ts';

const BLOCK_BYTES = 64 << 10;
/** What a `Span` needs after its end. */
const SPARE_BYTES = 4;

/** Entries in the order they were added, in blocks at the end of a spool. Add them all before the spool's next run. */
export class Run {
  /** The memory that a cursor takes. */
  largestBlock = BLOCK_BYTES;
  readonly #spool: Spool;
  readonly #openReader: ReturnType<Spool['mark']>;
  #tail = new SpanWriter();
  #blockCount = 0;

  constructor(spool: Spool) {
    this.#spool = spool;
    this.#openReader = spool.mark();
  }

  get isSpooled(): boolean {
    return this.#blockCount > 0;
  }

  add(key: Span, value: Span): void {
    writeEntry(this.#tail, key, value);
    if (this.#tail.length >= BLOCK_BYTES) this.#flush();
  }

  /** Empties a run that is not yet spooled. */
  clear(): void {
    this.#tail.clear();
  }

  /** Lets go of its memory. */
  seal(): void {
    if (this.#tail.length > 0) this.#flush();
    this.#tail = new SpanWriter(0);
  }

  cursor(): Cursor {
    const nextBlock = this.#openReader();
    const entry = new Entry();
    let memory: Buffer | undefined;
    const reuse = (length: number): Buffer => {
      if (!memory || memory.length < length) memory = Buffer.allocUnsafe(length + BLOCK_BYTES / 8);
      return memory.subarray(0, length);
    };
    let blocksLeft = this.#blockCount;
    let { view } = this.#tail;
    let at = 0;
    let end = 0;
    return () => {
      while (at === end) {
        if (blocksLeft < 0) return undefined;
        const block = blocksLeft-- > 0 ? nextBlock(reuse) : undefined;
        view = block ? viewOf(block) : this.#tail.view;
        end = block ? block.length - SPARE_BYTES : this.#tail.length;
        at = 0;
      }
      at = entry.read(view, at).value.end;
      return entry;
    };
  }

  #flush(): void {
    this.#spool.add(this.#tail.bytes.subarray(0, this.#tail.length + SPARE_BYTES));
    this.largestBlock = Math.max(this.largestBlock, this.#tail.length);
    this.#tail.clear();
    this.#blockCount++;
  }
}
