import { messageOf, stringifyJson, Turns } from '@decant/core';
import { toJobError } from '../../queue/job-error.ts';
import type { ResourceContext } from '../resources.ts';
import { fileOf } from '../resources.ts';
import type { CkanLink, Extraction, Resource } from '../shapes.ts';
import type { CkanClient } from './client.ts';

/** Every `package_show` of the dataset carries what is written, so it is kept short. */
const PREVIEW_ROWS = 10;

function keysOf(resource: Resource, { version, format, rowCount, preview, notices, audit }: Extraction): object {
  const { hash, size } = fileOf(resource);
  const statistics = audit.fields.map(
    ({ name, nullCount, emptyCount, distinctCount, distinctExact, min, max, mean }) => {
      return { name, nullCount, emptyCount, distinctCount, distinctExact, min, max, mean };
    },
  );
  return {
    hash: `sha256:${hash}`,
    size,
    decant_version: version,
    decant_format: format,
    decant_row_count: rowCount,
    // As JSON text, which keeps every digit.
    decant_schema: stringifyJson(audit.schema),
    decant_preview: stringifyJson(preview.slice(0, PREVIEW_ROWS)),
    decant_statistics: stringifyJson(statistics),
    decant_notices: stringifyJson(notices),
  };
}

/**
 * Writes extractions back to CKAN. It runs in the server, which alone has the token, and one at a time, because CKAN
 * patches a resource by rewriting its whole dataset.
 */
export class CkanWriter {
  readonly #context: ResourceContext;
  readonly #client: CkanClient;
  readonly #turns = new Turns();

  constructor(context: ResourceContext, client: CkanClient) {
    this.#context = context;
    this.#client = client;
  }

  /** Writes whatever is pending. What a shutdown cuts off stays so. */
  wake(): void {
    this.#turns.take(() => this.#writeAll()).catch((error) => this.#context.log('error', messageOf(error)));
  }

  async #writeAll(): Promise<void> {
    const { store, signal } = this.#context;
    while (!signal.aborted) {
      const resource = store.nextForCkan();
      if (!resource?.ckan) return;
      const ckan = await this.#write(resource, resource.ckan.resource);
      // If it was corrected meanwhile, its new extraction is still to be written.
      if (!signal.aborted && store.isUnchanged(resource)) store.put({ ...resource, ckan });
    }
  }

  async #write(resource: Resource, id: string): Promise<CkanLink> {
    const { archive, signal, log } = this.#context;
    try {
      await this.#client.patch(id, keysOf(resource, await archive.extractionOf(resource.id)), signal);
      return { resource: id, state: 'written' };
    } catch (error) {
      if (!signal.aborted) log('warn', `Resource ${resource.id} was not written to CKAN: ${messageOf(error)}`);
      return { resource: id, state: 'failed', error: toJobError(error) };
    }
  }
}
