// The library parses a text whole, into about thirty times its size. A list at the left margin is cut between its items,
// since nothing inside an item may start a line with "- ".
import { StringDecoder } from 'node:string_decoder';
import { DataError } from '@decant/core';
import type { TextSource } from '@decant/io';

/** Text that is YAML by itself. */
export interface Piece {
  readonly text: string;
  /** Where it starts in the file. */
  readonly line: number;
  readonly isLast: boolean;
}

export const LINE_END = /\r\n?|\n/;
const PIECE_CHARACTERS = 64 * 1024;
const MOST_CHARACTERS = 16 * 2 ** 20;
const CONTENT_LINE = /(?<![^\r\n])(?![ \t]*[#\r\n]|---[ \t]*[\r\n])/g;
const ITEM = /\n-[ \r\n]/g;
/** What may end a document. */
const MARKER = /[\r\n](---|\.\.\.|%)/;

function indexOf(pattern: RegExp, text: string, from: number): number {
  pattern.lastIndex = from;
  return pattern.exec(text)?.index ?? -1;
}

/** Where the first piece of a text ends, if it starts with a list that goes on after that. */
function cutOf(text: string): number | undefined {
  const start = indexOf(CONTENT_LINE, text, 0);
  if (start < 0 || !/^-[ \r\n]/.test(text.slice(start, start + 2))) return undefined;
  const end = indexOf(ITEM, text, start + PIECE_CHARACTERS);
  return end < 0 || MARKER.test(text.slice(start, end)) ? undefined : end + 1;
}

export async function* piecesOf(source: TextSource): AsyncGenerator<Piece> {
  let text = '';
  let line = 1;
  const decoder = new StringDecoder();
  for await (const chunk of source.chunks()) {
    text += decoder.write(chunk);
    for (let cut = cutOf(text); cut !== undefined; cut = cutOf(text)) {
      const piece = text.slice(0, cut);
      yield { text: piece, line, isLast: false };
      line += piece.split(LINE_END).length - 1;
      text = text.slice(cut);
    }
    if (text.length > MOST_CHARACTERS) {
      throw new DataError(
        'LIMIT_EXCEEDED',
        `It is larger than the limit of ${MOST_CHARACTERS / 2 ** 20} MiB for YAML that is parsed whole.`,
        {
          line,
          hint: 'A list can be of any size, if each item starts with "- " in the first column.',
        },
      );
    }
  }
  yield { text, line, isLast: true };
}
