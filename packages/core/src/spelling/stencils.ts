// Reading a spelling such as 1.234,50 or 3/7/2024 takes strings and regular expressions. But a column has few stencils,
// a stencil being a text with its digits left open. So one cell of each is read that way, and the rest by what it showed.

const ZERO = 0x30;
const [ZERO_CLASS, DIGIT_CLASS] = [1, 2];
/** The kinds of byte that one column's stencils may have. */
const CLASSES = 64;
const MOST_STATES = 2048;
const LONGEST = 40;
/** State 0 is where every unknown byte leads, and stays. */
const START = 1;

function isDigit(byte: number): boolean {
  return (byte - ZERO) >>> 0 <= 9;
}

/** Where the digits of a cell lie, from its start. */
export function digitOffsets(cell: Uint8Array): number[] {
  return [...cell.keys()].filter((offset) => isDigit(cell[offset]));
}

/** A map from stencils, as an automaton over bytes. A first digit of 0 makes a stencil of its own. */
export class Stencils<Entry> {
  readonly #classes = new Uint8Array(256).fill(DIGIT_CLASS, ZERO, ZERO + 10).fill(ZERO_CLASS, ZERO, ZERO + 1);
  #classCount = DIGIT_CLASS + 1;
  #next = new Uint16Array(CLASSES * 2);
  /** By state. Null marks a stencil whose cells must each be read in full. */
  readonly #entries: (Entry | null | undefined)[] = [undefined, undefined];

  find(bytes: Uint8Array, start: number, end: number): Entry | null | undefined {
    const classes = this.#classes;
    const next = this.#next;
    let state = START;
    for (let at = start; at < end && state !== 0; at++) state = next[state * CLASSES + classes[bytes[at]]];
    return this.#entries[state];
  }

  /** Does nothing if the stencil is known, or the map is full. */
  learn(cell: Uint8Array, entryOf: () => Entry | null): void {
    if (this.find(cell, 0, cell.length) !== undefined) return;
    if (cell.length > LONGEST || this.#entries.length + cell.length > MOST_STATES) return;
    for (const byte of cell) {
      if (this.#classes[byte] === 0 && this.#classCount === CLASSES) return;
      this.#classes[byte] ||= this.#classCount++;
    }
    const firstDigit = cell.findIndex(isDigit);
    const state = cell.reduce(
      (from, byte, offset) =>
        this.#step(from, isDigit(byte) && offset > firstDigit ? [ZERO_CLASS, DIGIT_CLASS] : [this.#classes[byte]]),
      START,
    );
    this.#entries[state] = entryOf();
  }

  #step(from: number, classes: readonly number[]): number {
    const known = this.#next[from * CLASSES + classes[0]];
    if (known !== 0) return known;
    const state = this.#entries.push(undefined) - 1;
    if (state * CLASSES === this.#next.length) {
      const larger = new Uint16Array(this.#next.length * 2);
      larger.set(this.#next);
      this.#next = larger;
    }
    for (const kind of classes) this.#next[from * CLASSES + kind] = state;
    return state;
  }
}
