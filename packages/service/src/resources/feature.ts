import { join } from 'node:path';
import type { Feature } from '../features.ts';
import { addressFilter } from './addresses.ts';
import { Archive, extractionName } from './archive.ts';
import { CkanClient } from './ckan/client.ts';
import { CkanWriter } from './ckan/writer.ts';
import { limitsOf } from './options.ts';
import { Resources } from './resources.ts';
import { resourceRoutes } from './routes.ts';
import { keyAt } from './seal.ts';
import { ResourceStore } from './store.ts';

export const resourceFeature: Feature = async (service) => {
  const { options, state } = service;
  const limits = limitsOf(options);
  // A mistake in the ranges stops the start, and not the first fetch.
  addressFilter(options.allowAddresses ?? []);
  const ckan = options.ckan && new CkanClient(options.ckan);

  const store = new ResourceStore(state);
  const wanted = store.references().flatMap(({ id, hash }) => (hash === null ? [] : [hash, extractionName(id)]));
  const archive = new Archive(state.subfolder('archive'), limits.maxArchiveBytes, new Set(wanted));
  const keyPath = join(state.folder, 'urls.key');
  const context = { ...service, store, archive, limits, key: { path: keyPath, bytes: await keyAt(keyPath) } };

  const writer = ckan && new CkanWriter(context, ckan);
  writer?.wake();
  return resourceRoutes(context, new Resources(context, () => writer?.wake()), ckan);
};
