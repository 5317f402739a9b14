import { existsSync } from 'node:fs';
import { dirname, extname, isAbsolute, join } from 'node:path';
import { RunError, redact, SourceStream, source } from '@decant/core';
import type { ForeignKey } from './check.ts';
import type { Reference } from './key-rules.ts';

/** A bare name is a dataset in the same store, or a file of the same kind in the same folder. */
async function locate(resource: string, checked: SourceStream | undefined, folder: string): Promise<SourceStream> {
  if (/^(env:|[a-z][a-z\d+.-]+:\/\/)/i.test(resource) || isAbsolute(resource)) return source(resource);
  if (!checked) return source(join(folder, resource));
  return checked.endpoint.use(async ({ connection, label }) => {
    const isInStore = connection.holdsMany && (await connection.datasetNames()).includes(resource);
    if (isInStore) return new SourceStream(checked.endpoint, { dataset: resource });
    const sibling = join(dirname(label), resource + extname(label));
    return source(!connection.holdsMany && existsSync(sibling) ? sibling : join(folder, resource));
  });
}

export function referenceOf({ reference }: ForeignKey, checked: SourceStream | undefined, folder: string): Reference {
  const { resource } = reference;
  const fields = [reference.fields].flat();
  if (resource)
    return {
      label: `${redact(resource)} (${fields.join(', ')})`,
      fields,
      open: () => locate(resource, checked, folder),
    };
  if (!checked) {
    throw new RunError('INVALID_OPTION', "A foreign key can't refer to the rows of its own step.", {
      hint: 'Give it a resource: the location of the rows that it refers to.',
    });
  }
  // A second stream, with no limit: a row may refer to one that is not being checked.
  const { limit: _, select: __, ...settings } = checked.settings;
  return { label: fields.join(', '), fields, open: async () => new SourceStream(checked.endpoint, settings) };
}
