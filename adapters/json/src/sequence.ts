import { type BadRow, DataError, LIMITS, quote, rowTooLong } from '@decant/core';
import { ByteWindow, type TextSource } from '@decant/io';
import type { Gatherer } from './gatherer.ts';
import { CLOSE_ARRAY, COMMA, CR, LF, OPEN_ARRAY } from './marks.ts';
import { FAILED, Tokens } from './tokens.ts';

/**
 * `lines`: an item to a line, so that a broken one can be set aside. `stream`: items one after another, laid out in any
 * way. `arrays`: the items of an array, and of any that follow it. `member`: those of one array inside an object.
 */
export type Framing = 'lines' | 'stream' | 'arrays' | 'member';

type State = 'outside' | 'before item' | 'after item' | 'done';

/** Where a sequence of items lies in the text. The last two are for one that is taken up in its middle. */
export type Stretch = {
  framing: Framing;
  start: number;
  end?: number;
  line: number;
  state?: State;
  itemCount?: number;
};

/** A failure this near the end of a window may only be a word that the window cuts through. */
const LONGEST_WORD = '-Infinity'.length;

export function unitOf({ framing }: Stretch): 'line' | 'row' {
  return framing === 'lines' ? 'line' : 'row';
}

/** One reading of a sequence of items. It sees to what lies between them, and leaves each to a gatherer. */
export class Sequence<T> {
  /** The offset after the last item so far. */
  endOfItems = 0;
  readonly #framing: Framing;
  readonly #gatherer: Gatherer<T>;
  readonly #window: ByteWindow;
  readonly #tokens: Tokens;
  #state: State;
  #itemCount: number;
  #positions: number[] = [];
  #badRows: BadRow[] = [];
  #at = 0;

  constructor(text: TextSource, { framing, start, end, line, state, itemCount = 0 }: Stretch, gatherer: Gatherer<T>) {
    this.#framing = framing;
    this.#gatherer = gatherer;
    this.#window = new ByteWindow(text.chunks(start, end), start);
    this.#tokens = new Tokens(line);
    this.#state = state ?? (this.#isBracketed ? 'outside' : 'before item');
    this.#itemCount = itemCount;
  }

  /** Between batches: where the rest of the sequence starts. */
  get rest(): Stretch {
    const start = this.#window.offset + this.#at;
    return { framing: this.#framing, start, line: this.#tokens.line, state: this.#state, itemCount: this.#itemCount };
  }

  async *batches(): AsyncGenerator<T> {
    const window = this.#window;
    try {
      while (!window.isLast && this.#state !== 'done') {
        await window.advance(this.#at);
        this.#at = 0;
        this.#tokens.load(window.bytes);
        for (let hasMore = true; hasMore; ) {
          hasMore = this.#gather();
          if (this.#positions.length + this.#badRows.length === 0) continue;
          yield this.#gatherer.flush(this.#tokens, this.#positions, this.#badRows);
          this.#positions = [];
          this.#badRows = [];
        }
        if (window.length - this.#at > LIMITS.rowBytes) throw rowTooLong({ line: this.#tokens.line });
      }
    } finally {
      await window.close();
    }
    if (!this.#isBracketed || this.#state === 'outside' || this.#state === 'done') return;
    throw cutShort(this.#tokens.line);
  }

  get #isBracketed(): boolean {
    return this.#framing === 'arrays' || this.#framing === 'member';
  }

  /** Goes on until the gatherer is full, which gives true, or the window has nothing more that is whole. */
  #gather(): boolean {
    const { bytes, length, isLast } = this.#window;
    const tokens = this.#tokens;
    // An item on the last line is probably cut off. Not trying it keeps the scanner off its paths for errors.
    const lastLine = isLast || length === 0 ? 0 : bytes.lastIndexOf(LF, length - 1) + 1;
    while (this.#state !== 'done') {
      if (this.#gatherer.isFull) return true;
      const at = tokens.skipSpace(this.#at);
      this.#at = at;
      if (at >= length) {
        // Its line feed may be in the next window.
        if (isLast || bytes[at - 1] !== CR) return false;
        this.#at--;
        tokens.line--;
        return false;
      }
      if (this.#takePunctuation(bytes[at])) this.#at++;
      else if ((lastLine > 0 && at >= lastLine) || !this.#takeItem(at)) return false;
    }
    return false;
  }

  #takePunctuation(byte: number): boolean {
    const state = this.#state;
    if (state === 'outside' && byte !== OPEN_ARRAY) throw this.#unexpected('nothing after the array');
    if (state === 'outside' || (state === 'after item' && byte === COMMA)) this.#state = 'before item';
    else if (!this.#isBracketed) return false;
    else if (byte === CLOSE_ARRAY) this.#state = this.#framing === 'member' ? 'done' : 'outside';
    else if (state === 'after item') throw this.#unexpected('a comma or ]');
    else return false;
    return true;
  }

  /** Gives false if the item goes on in the next window. */
  #takeItem(start: number): boolean {
    const { length, isLast, offset } = this.#window;
    const tokens = this.#tokens;
    const { line } = tokens;
    let end = this.#gatherer.scan(tokens, start);
    let reason: string | undefined;
    let isWhole = isLast || (end === FAILED ? tokens.failedAt + LONGEST_WORD : end) < length;
    if (isWhole && end === FAILED) {
      if (this.#framing !== 'lines') throw this.#syntaxError();
      end = this.#endOfLine(start);
      reason = tokens.failedAt >= end ? 'The JSON on this line is cut short.' : this.#syntaxReason();
      isWhole = isLast || end < length;
    }
    if (!isWhole || reason) tokens.line = line;
    if (!isWhole) return false;
    if (end - start > LIMITS.rowBytes) throw rowTooLong({ line });
    const position = this.#framing === 'lines' ? line : ++this.#itemCount;
    reason ??= this.#gatherer.keep(tokens, start, end);
    if (reason) this.#badRows.push({ position, reason, content: tokens.text.decode(start, end) });
    else this.#positions.push(position);
    this.#state = 'after item';
    this.#at = end;
    this.endOfItems = offset + end;
    return true;
  }

  #endOfLine(from: number): number {
    const { bytes, length } = this.#window;
    let at = from;
    while (at < length && bytes[at] !== LF && bytes[at] !== CR) at++;
    return at;
  }

  #unexpected(expected: string): DataError {
    this.#tokens.fail(this.#at, expected);
    return this.#syntaxError();
  }

  #syntaxReason(): string {
    const { failedAt, expected, text } = this.#tokens;
    const found = text.decode(failedAt, Math.min(failedAt + 20, this.#endOfLine(failedAt)));
    return `It is not valid JSON: expected ${expected}, but found ${found ? quote(found) : 'the end of the line'}.`;
  }

  #syntaxError(): DataError {
    const { failedAt, line } = this.#tokens;
    return failedAt >= this.#window.length
      ? cutShort(line)
      : new DataError('BAD_SYNTAX', this.#syntaxReason(), { line });
  }
}

export function cutShort(line: number): DataError {
  const hint = 'The file may be incomplete.';
  return new DataError('BAD_SYNTAX', 'The JSON ends before all its brackets and quotes are closed.', { line, hint });
}
