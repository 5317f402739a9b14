/** A block of cells. Rows count from 1 and columns from 0, and both ends are in it. */
export interface Block {
  readonly top: number;
  readonly left: number;
  readonly bottom: number;
  readonly right: number;
}

const MOST_LETTERS = 5;

/** `A` for 0, `AA` for 26. */
export function columnLetters(column: number): string {
  return (column < 26 ? '' : columnLetters(Math.floor(column / 26) - 1)) + String.fromCharCode(65 + (column % 26));
}

/** The column whose letters start at an offset. Of endless letters, enough count to put it outside any sheet. */
export function columnAt(bytes: Uint8Array, start: number): number {
  let column = 0;
  for (let at = start; bytes[at] >= 65 && at < start + MOST_LETTERS; at++) column = column * 26 + (bytes[at] & 31);
  return column - 1;
}

export function parseBlock(reference: string): Block | undefined {
  const [match, left, top, right, bottom] = /^([A-Z]+)(\d+):([A-Z]+)(\d+)$/i.exec(reference) ?? [];
  if (!match) return undefined;
  const columnOf = (letters: string): number => columnAt(Buffer.from(letters), 0);
  return { top: Number(top), left: columnOf(left), bottom: Number(bottom), right: columnOf(right) };
}
