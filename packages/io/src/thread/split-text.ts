import type { Piece, Splitter, TextPlace } from '../input/splitter.ts';
import type { TextSource } from '../input/text-source.ts';

/** Many readings want only the first rows. By now, too, any step with a thread of its own has started it. */
const BYTES_BEFORE_THREAD = 3 << 20;
/** Less than this is done before a thread has paid for its start. */
const BYTES_WORTH_A_THREAD = 64 << 20;
/** A consumer that takes more of the time gains too little for the thread's 30 MB. */
const MOST_CONSUMER_SHARE = 2 / 3;

/** The pieces of a text. A second thread takes over those of a large file, and they are the same either way. */
export async function* splitText<Place extends TextPlace, Rows extends Piece<Place>>(
  splitter: Splitter<Place, Rows>,
  text: TextSource,
  from: Place,
): AsyncGenerator<Rows> {
  const { file } = text;
  const isLarge = file && (from.end ?? file.stats.size) - from.start >= BYTES_WORTH_A_THREAD;
  if (!isLarge) return yield* splitter.split(text, from);
  const { ReadingThread } = await import('./reading-thread.ts');
  let rest = from;
  let thread: ReturnType<typeof ReadingThread.ifReady>;
  let isWanted = false;
  let timeInConsumer = 0;
  const began = performance.now();
  for await (const piece of splitter.split(text, from)) {
    const given = performance.now();
    yield piece;
    const now = performance.now();
    timeInConsumer += now - given;
    rest = piece.rest;
    isWanted ||=
      rest.start - from.start >= BYTES_BEFORE_THREAD && timeInConsumer <= (now - began) * MOST_CONSUMER_SHARE;
    thread = isWanted ? ReadingThread.ifReady() : undefined;
    if (thread) break;
  }
  if (!thread) return;
  const { onProgress, ...stored } = file;
  for await (const piece of thread.pieces({ splitter: splitter.name, file: stored, from: rest })) {
    rest = piece.rest as Place;
    onProgress?.(rest.start);
    yield piece as Rows;
  }
  // Nothing is left, unless the thread has failed.
  yield* splitter.split(text, rest);
}
