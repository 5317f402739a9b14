import { badRowError, deliver, RunError, type SourceStream, type Step, singleTableEndpoint } from '@decant/core';
import type { JobContext } from '../queue/job.ts';
import { withDatabase } from './open-part.ts';
import { noteOf } from './row-notes.ts';
import type { PartLoad } from './task.ts';

/** A worker's share of a copy: an ordinary delivery, whose transaction stages a part and publishes nothing. */
export function stagePart(source: SourceStream, load: PartLoad, context: JobContext): Promise<unknown> {
  const { database, settings, fields, keepsBadRows, ticket, index } = load;
  return withDatabase(database, context, ({ connection, label }) => {
    const part = connection.beginPart?.(ticket, index);
    if (!part) throw new RunError('UNSUPPORTED', "It can't be written in parts.", { dataset: label });
    const rename: Step = {
      name: 'rename',
      start: () => ({ fields, process: (batch) => batch.withColumns(fields, batch.columns) }),
    };
    const screen: Step = {
      name: 'notes',
      start: () => ({
        fields,
        process(batch) {
          if (!keepsBadRows && batch.badRows.length > 0) throw badRowError(batch.origin, batch.badRows[0]);
          part.note(noteOf(batch));
          return batch.withBadRows([]);
        },
      }),
    };
    const endpoint = singleTableEndpoint(label, { holdsMany: true, begin: () => part });
    return deliver([{ source, steps: [rename], targets: [{ endpoint, settings }] }], {
      screen,
      signal: context.signal,
    });
  });
}
