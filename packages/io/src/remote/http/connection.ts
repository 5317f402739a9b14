import { type Connection, type Location, RunError } from '@decant/core';
import { connectToPlace } from '../../stores/connect-to-place.ts';
import { hangingUp, type RemotePlace } from '../remote-connection.ts';
import { refuseWebPage } from '../web-page.ts';
import { openUrl, UNMARKED_END } from './open-url.ts';

function readOnly(): never {
  throw new RunError('UNSUPPORTED', 'An http(s) location can be read, but not written.');
}

/** A file on a web server, as it was when first asked for. */
export async function httpConnection({ address }: Location, format: string | undefined): Promise<Connection> {
  if (!URL.canParse(address)) throw new RunError('INVALID_OPTION', 'It is not a valid URL.');
  const url = new URL(address);
  const { download, hasUnmarkedEnd } = await openUrl(url);
  await refuseWebPage(download, format).catch((error) => {
    download.hangUp();
    throw error;
  });
  const place: RemotePlace = {
    identity: url.href,
    name: download.name,
    input: async () => download,
    output: readOnly,
    remove: readOnly,
    hangUp: () => download.hangUp(),
    discard: () => download.close(),
  };
  const connection = hangingUp(await connectToPlace(place, format), place);
  return {
    ...connection,
    // Only a target asks whether a lone table exists.
    has: connection.holdsMany ? connection.has : readOnly,
    begin: readOnly,
    read(request) {
      if (hasUnmarkedEnd) request.notify(UNMARKED_END);
      return connection.read(request);
    },
  };
}
