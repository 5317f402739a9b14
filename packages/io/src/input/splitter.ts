import type { TextSource } from './text-source.ts';

/** A stretch of a text that starts between rows. */
export interface TextPlace {
  readonly start: number;
  readonly end?: number;
}

/** Some rows, as data that can be cloned. */
export interface Piece<Place extends TextPlace = TextPlace> {
  /** Where the rows after these start. */
  readonly rest: Place;
}

/** The part of a reader that finds cells in bytes. It can run on either thread, and resume after any piece. */
export interface Splitter<Place extends TextPlace = TextPlace, Rows extends Piece<Place> = Piece<Place>> {
  /** What the reading thread knows it by. */
  readonly name: string;
  split(text: TextSource, from: Place): AsyncGenerator<Rows>;
  /** Those of its arrays that are worth moving rather than copying. None may be used again, once the next piece is cut, unless that has it too. */
  arraysOf(piece: Rows): ArrayBufferView[];
}
