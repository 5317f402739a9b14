import { type FileHandle, open } from 'node:fs/promises';
import { Writable } from 'node:stream';
import { DataError, DecantError, deliver, SourceStream, type Step, stopAtBadRow } from '@decant/core';
import { toStream } from '@decant/io';
import { z } from 'zod';
import type { JobKind } from '../../queue/job.ts';
import { sizeText } from '../size-text.ts';
import { endpointOf, inputOf, readingShape } from './open-file.ts';

const payloadShape = readingShape.extend({ to: z.string(), skipsBadRows: z.boolean() });

function writerOf(file: FileHandle, limit: number): Writable {
  let size = 0;
  return new Writable({
    write(chunk: Buffer, _encoding, done) {
      size += chunk.length;
      if (size <= limit) file.appendFile(chunk).then(() => done(), done);
      else done(new DataError('LIMIT_EXCEEDED', `In that format it is larger than the limit of ${sizeText(limit)}.`));
    },
  });
}

/** A step sees only the rows that could not be read, so one that the format can't hold is never skipped. */
const skipUnread: Step = {
  name: 'skip bad rows',
  start: (fields) => ({ fields, process: (batch) => batch.withBadRows([]) }),
};

/** Writes the file that is sent with it in another format. */
export const convertJob: JobKind<z.infer<typeof payloadShape>, null> = {
  name: 'convert',
  payload: payloadShape,
  // After a restart, nobody is waiting for it.
  isRepeatable: false,
  async run({ to: format, skipsBadRows, ...reading }, { input, output, signal }) {
    const { corrections, maxUnpackedBytes } = reading;
    const source = new SourceStream(await endpointOf(await inputOf(input, reading), corrections.format), corrections);
    const file = await open(output, 'w');
    const writer = writerOf(file, maxUnpackedBytes);
    try {
      const target = await toStream(writer, { format }).handOver();
      const steps = skipsBadRows ? [skipUnread] : [];
      await deliver([{ source, steps, targets: [target] }], { signal, screen: stopAtBadRow(false) });
      return null;
    } catch (error) {
      throw writer.errored instanceof DecantError ? writer.errored : error;
    } finally {
      await file.close();
    }
  },
};
