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
  const { onProgress, ...stored } = file;
  let thread: ReturnType<typeof ReadingThread.claim>;
  let hasAsked = false;
  let timeInConsumer = 0;
  const began = performance.now();
  try {
    for await (const own of splitter.split(text, from)) {
      const given = performance.now();
      yield own;
      const now = performance.now();
      timeInConsumer += now - given;
      const isWanted =
        own.rest.start - from.start >= BYTES_BEFORE_THREAD && timeInConsumer <= (now - began) * MOST_CONSUMER_SHARE;
      if (isWanted) thread ??= ReadingThread.claim();
      if (hasAsked || !thread?.canTakeOver) continue;
      hasAsked = true;
      let { rest } = own;
      for await (const piece of thread.pieces({ splitter: splitter.name, file: stored, from: rest })) {
        if (piece === null) return;
        rest = piece.rest as Place;
        onProgress?.(rest.start);
        yield piece as Rows;
      }
      // The thread has failed. If it gave nothing, the file may have lost its name, but is still open here.
      if (rest !== own.rest) return yield* splitter.split(text, rest);
    }
  } finally {
    thread?.release();
  }
}
