import { LIMITS, nestedTooDeep } from '@decant/core';
import type { TextSource } from '@decant/io';
import { BACKSLASH, CLOSE_ARRAY, CLOSE_OBJECT, COLON, LF, OPEN_ARRAY, OPEN_OBJECT, QUOTE, SPACE } from './marks.ts';

/** An array that is reached from the top through objects alone. */
export interface Member {
  /** The keys that lead to it; none for an array at the top. */
  readonly path: readonly string[];
  readonly start: number;
  readonly line: number;
  /** The first byte of its first item, or its closing bracket. */
  lead?: number;
  end?: number;
}

const LONGEST_KEY = 256;
const DEEPEST_MEMBER = 6;
const MOST_LISTED = 1000;

/** The shape of the first value in a text. It follows only quotes and brackets; whoever reads the items checks the rest. */
export class Outline {
  /** The value's first byte; undefined if the text is blank. */
  lead: number | undefined;
  readonly members: Member[] = [];
  readonly topKeys: string[] = [];
  firstLine = 1;
  line = 1;
  /** The line on which the value ends, if it does. */
  lastLine: number | undefined;
  /** The first byte of whatever follows the value. */
  follower: number | undefined;
  /** The second line that isn't blank starts with this byte, in its first column. */
  secondLead: number | undefined;
  /** It stopped looking before the end of the text. */
  isPartial = false;
  #offset = 0;
  #depth = 0;
  /** The current key of each enclosing object, as long as no array encloses it. */
  readonly #path: string[] = [];
  #member: Member | undefined;
  #inString = false;
  #isEscaped = false;
  #lastString: number[] = [];
  #previous = 0;

  /** `hasEnough` is asked after each chunk. */
  static async of(text: TextSource, hasEnough: (outline: Outline, offset: number) => boolean): Promise<Outline> {
    const outline = new Outline();
    for await (const chunk of text.chunks()) {
      outline.#walk(chunk);
      outline.isPartial = outline.follower !== undefined || hasEnough(outline, outline.#offset);
      if (outline.isPartial) break;
    }
    return outline;
  }

  #walk(chunk: Buffer): void {
    for (let at = 0; at < chunk.length && this.follower === undefined; at++) {
      const byte = chunk[at];
      if (byte === LF) {
        this.line++;
        // No string holds a line end, so a broken line doesn't upset the next.
        this.#inString = false;
      } else if (this.#inString) this.#seeInString(byte);
      else if (byte > SPACE) this.#see(byte, this.#offset + at);
      this.#previous = byte;
    }
    this.#offset += chunk.length;
  }

  #seeInString(byte: number): void {
    this.#inString = this.#isEscaped || byte !== QUOTE;
    this.#isEscaped = !this.#isEscaped && byte === BACKSLASH;
    if (this.#inString && this.#isAmongObjects && this.#lastString.length < LONGEST_KEY) this.#lastString.push(byte);
  }

  get #isAmongObjects(): boolean {
    return this.#depth === this.#path.length;
  }

  #see(byte: number, offset: number): void {
    if (this.lead === undefined) {
      this.lead = byte;
      this.firstLine = this.line;
    } else if (this.#depth === 0) this.follower = byte;
    if (this.line > this.firstLine) this.secondLead ??= this.#previous === LF ? byte : SPACE;
    if (this.follower !== undefined) return;
    if (this.#member) this.#member.lead ??= byte;
    if (byte === QUOTE) {
      this.#inString = true;
      if (this.#isAmongObjects) this.#lastString = [];
    } else if (byte === OPEN_OBJECT || byte === OPEN_ARRAY) this.#open(byte, offset);
    else if (byte === CLOSE_OBJECT || byte === CLOSE_ARRAY) this.#close(offset);
    else if (byte === COLON && this.#isAmongObjects && this.#depth > 0) {
      const key = keyFrom(this.#lastString);
      this.#path[this.#depth - 1] = key;
      if (this.#depth === 1 && this.topKeys.length < MOST_LISTED) this.topKeys.push(key);
    }
  }

  #open(byte: number, offset: number): void {
    if (this.#isAmongObjects && byte === OPEN_ARRAY) {
      this.#member = { path: [...this.#path], start: offset, line: this.line };
      if (this.members.length < MOST_LISTED) this.members.push(this.#member);
    } else if (this.#isAmongObjects && this.#depth < DEEPEST_MEMBER) this.#path.push('');
    if (++this.#depth > LIMITS.depth + DEEPEST_MEMBER + 2) throw nestedTooDeep({ line: this.line });
  }

  #close(offset: number): void {
    if (this.#isAmongObjects) this.#path.pop();
    if (--this.#depth === 0) this.lastLine = this.line;
    if (!this.#member || !this.#isAmongObjects) return;
    this.#member.end = offset + 1;
    this.#member = undefined;
  }
}

function keyFrom(bytes: number[]): string {
  const written = Buffer.from(bytes).toString();
  try {
    return JSON.parse(`"${written}"`);
  } catch {
    return written;
  }
}
