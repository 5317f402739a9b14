import { type BadRow, LIMITS, quote, tooManyFields } from '@decant/core';
import type { Gathered } from './gathered.ts';
import type { Gatherer } from './gatherer.ts';
import { Key } from './key.ts';
import { CLOSE_OBJECT, COLON, COMMA, OPEN_OBJECT, QUOTE, SPACE } from './marks.ts';
import { FAILED, type Tokens } from './tokens.ts';

/** Sparse records make far more cells than bytes, so a batch is capped in cells too. */
const MOST_CELLS = 1 << 18;
const NEEDS_TIDYING = 1 << 8;

/** Gathers objects into columns that point into the text, without making a string of any key or value. */
export class RecordGatherer implements Gatherer<Gathered> {
  /** The names seen by any reading of this table, which say how wide its batches will become. */
  readonly #allNames: Set<string>;
  readonly #keys = new Map<string, Key>();
  /** Stands before the first key of a record. */
  readonly #opening = new Key('', Buffer.from('{'));
  readonly #inBatch: Key[] = [];
  #rowCount = 0;
  #capacity = 64;
  /** The record that was last scanned: its keys, and the kind, start and end of each value. */
  readonly #scannedKeys: Key[] = [];
  #scannedCells = new Int32Array(3 * 64);
  #scannedCount = 0;
  #scans = 0;
  #fault: string | undefined;

  constructor(allNames: Set<string>) {
    this.#allNames = allNames;
  }

  get isFull(): boolean {
    return this.#rowCount * this.#allNames.size >= MOST_CELLS;
  }

  scan(tokens: Tokens, start: number): number {
    const { bytes, view } = tokens;
    const record = ++this.#scans;
    this.#scannedCount = 0;
    this.#fault = bytes[start] === OPEN_OBJECT ? undefined : 'It is not an object, as the first record is.';
    if (this.#fault) return tokens.skipValue(start);
    let at = tokens.skipSpace(start + 1);
    if (bytes[at] === CLOSE_OBJECT) return at + 1;
    for (let previous = this.#opening; ; ) {
      let key = previous.next;
      if (key?.spelling.isAt(view, at)) at += key.spelling.length;
      else {
        const end = bytes[at] === QUOTE ? tokens.skipString(at) : tokens.fail(at, 'a key in double quotes');
        if (end === FAILED) return end;
        key = this.#keyAt(tokens, at, end);
        previous.next = key;
        at = end;
      }
      at = bytes[at] === COLON && bytes[at + 1] > SPACE ? at + 1 : tokens.skipColon(at);
      const end = at === FAILED ? at : tokens.skipValue(at);
      if (end === FAILED) return end;
      if (key.seenIn === record) this.#fault ??= `The key ${quote(key.name)} appears twice in one record.`;
      else this.#note(key, tokens.needsTidying ? tokens.kind | NEEDS_TIDYING : tokens.kind, at, end);
      key.seenIn = record;
      at = bytes[end] > SPACE ? end : tokens.skipSpace(end);
      if (bytes[at] === CLOSE_OBJECT) return at + 1;
      if (bytes[at] !== COMMA) return tokens.fail(at, 'a comma or }');
      at = bytes[at + 1] > SPACE ? at + 1 : tokens.skipSpace(at + 1);
      previous = key;
    }
  }

  keep({ bytes }: Tokens): string | undefined {
    if (this.#fault) return this.#fault;
    const row = this.#rowCount++;
    if (row === this.#capacity) {
      this.#capacity *= 2;
      for (const key of this.#inBatch) key.reserve(this.#capacity);
    }
    const cells = this.#scannedCells;
    for (let index = 0; index < this.#scannedCount; index++) {
      const key = this.#scannedKeys[index];
      if (!key.isInBatch) {
        key.reserve(this.#capacity);
        this.#inBatch.push(key);
      }
      const kind = cells[index * 3] & ~NEEDS_TIDYING;
      key.put(row, kind, cells[index * 3 + 1], cells[index * 3 + 2]);
      if (kind !== cells[index * 3]) key.tidy(row, kind, bytes);
    }
    return undefined;
  }

  flush({ bytes }: Tokens, positions: number[], badRows: BadRow[]): Gathered {
    const keys = this.#inBatch.splice(0);
    this.#capacity = Math.ceil(this.#rowCount * 1.1) + 8;
    this.#rowCount = 0;
    return { bytes, keys: keys.map((key) => key.flush()), positions: new Float64Array(positions), badRows };
  }

  #note(key: Key, kind: number, start: number, end: number): void {
    const index = this.#scannedCount++;
    if (index * 3 === this.#scannedCells.length) {
      const larger = new Int32Array(index * 6);
      larger.set(this.#scannedCells);
      this.#scannedCells = larger;
    }
    const cells = this.#scannedCells;
    this.#scannedKeys[index] = key;
    cells[index * 3] = kind;
    cells[index * 3 + 1] = start;
    cells[index * 3 + 2] = end;
  }

  #keyAt(tokens: Tokens, start: number, end: number): Key {
    const { text, needsTidying } = tokens;
    const name: string = needsTidying ? JSON.parse(text.decode(start, end)) : text.decode(start + 1, end - 1);
    let key = this.#keys.get(name);
    if (!key) {
      if (this.#keys.size >= LIMITS.fields) throw tooManyFields({ line: tokens.line });
      key = new Key(name, text.bytes.subarray(start, end));
      this.#keys.set(name, key);
      this.#allNames.add(name);
    }
    return key;
  }
}
