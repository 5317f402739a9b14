import { readFile } from 'node:fs/promises';
import { DataError, RunError } from '@decant/core';
import { receiveUrl } from '@decant/io';
import { z } from 'zod';
import type { JobKind } from '../../queue/job.ts';
import { addressFilter } from '../addresses.ts';
import { remoteName } from '../file-name.ts';
import { save } from '../save.ts';
import { unseal } from '../seal.ts';
import type { ArchivedFile } from '../shapes.ts';
import { sizeText } from '../size-text.ts';

/** Both parts may be secret. */
export interface Remote {
  readonly url: string;
  /** A header for the URL's own origin. */
  readonly authorization?: string;
}

export interface Fetched {
  readonly name: string;
  readonly file: ArchivedFile;
}

const payloadShape = z.object({
  host: z.string(),
  sealedRemote: z.string(),
  allowAddresses: z.array(z.string()),
  maxFileBytes: z.number(),
});

/** Downloads a `Remote`. The file that is sent with it is the key that unseals that, so it never leaves the server. */
export const fetchJob: JobKind<z.infer<typeof payloadShape>, Fetched> = {
  name: 'fetch',
  payload: payloadShape,
  isRepeatable: true,
  siteOf: ({ host }) => host,
  async run({ sealedRemote, allowAddresses, maxFileBytes }, { input, output, signal }) {
    if (input === undefined) throw new RunError('INVALID_STATE', 'The job came without its key.');
    const { url, authorization }: Remote = JSON.parse(unseal(sealedRemote, await readFile(input)));
    const home = new URL(url);
    const credentials = { home, headers: authorization === undefined ? {} : { authorization } };
    const admit = (size: number): void => {
      if (size > maxFileBytes)
        throw new DataError('LIMIT_EXCEEDED', `The file is larger than the limit of ${sizeText(maxFileBytes)}.`);
    };
    const options = { signal, credentials, mayConnect: addressFilter(allowAddresses) };
    return receiveUrl(home, options, async ({ name, size = 0, chunks, mediaType, charset, notices }) => {
      admit(size);
      return { name: remoteName(name), file: { ...(await save(chunks, output, admit)), mediaType, charset, notices } };
    });
  },
};
