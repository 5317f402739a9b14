import type { Destination } from '../delivery/destination.ts';
import { RunError } from '../errors.ts';
import { namesOf } from '../field.ts';
import type { WriteMode } from '../options.ts';
import { REJECT_FIELDS } from '../steps/rejects.ts';
import { Endpoint, labelOf } from '../streams/endpoint.ts';
import { SourceStream } from '../streams/source-stream.ts';

/** The rejects follow the load: added to when it adds, and otherwise replaced. Other data is never overwritten. */
export async function rejectsAt(location: string | URL, mode: WriteMode | undefined): Promise<Destination> {
  const endpoint = Endpoint.at(location);
  const dataset = await endpoint.use(async (link) => {
    const name = link.dataset ?? (link.connection.holdsMany ? 'rejects' : undefined);
    if (!(await link.connection.has(name))) return name;
    const existing = new SourceStream(endpoint, { dataset: name, limit: 1 });
    await existing.initialize();
    await existing.release();
    if (existing.fields.length === 0 || String(namesOf(existing.fields)) === String(namesOf(REJECT_FIELDS)))
      return name;
    throw new RunError('ALREADY_EXISTS', 'It holds something other than rejects.', {
      dataset: labelOf(link, name),
      hint: 'Give --rejects another location.',
    });
  });
  const adds = mode === 'append' || mode === 'upsert';
  return { endpoint, settings: { dataset, mode: adds ? 'append' : 'replace', allowEmpty: true } };
}
