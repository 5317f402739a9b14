import { RunError } from '../errors.ts';
import type { SourceStream } from '../streams/source-stream.ts';
import type { Load } from './load.ts';

/** The notices that say that text of the source is not among its rows. */
const LEFT_OUT = new Set(['TITLE_SKIPPED', 'NOTES_SKIPPED', 'TOTALS_SKIPPED', 'COMMENTS_SKIPPED', 'RECORDS_UNWRAPPED']);

/** Refuses a target that is part of the source, where writing it would repeat rows or lose what was left out. */
export function checkOverlap(source: SourceStream, loads: readonly Load[]): Promise<void> {
  return source.endpoint.use(async ({ connection }) => {
    const { dataset } = await source.names();
    const byRange = source.settings.range === undefined ? undefined : { message: 'Only the range is read.' };
    const leftOut = source.notices.find(({ code }) => LEFT_OUT.has(code)) ?? byRange;
    for (const load of loads) {
      if (await connection.includes?.(load.identity)) {
        throw new RunError('INVALID_OPTION', "It matches the source's pattern, so its own rows would be read.", {
          dataset: load.label,
          hint: 'Write it elsewhere, or narrow the pattern.',
        });
      }
      if (
        !leftOut ||
        load.identity !== connection.identity ||
        !load.replaces(connection.holdsMany ? dataset : undefined)
      )
        continue;
      throw new RunError(
        'INVALID_OPTION',
        `Replacing it with its own rows would lose the rest of it. ${leftOut.message}`,
        {
          dataset: load.label,
          hint: 'Copy it to another file.',
        },
      );
    }
  });
}
