import { type Connection, type Location, RunError } from '@decant/core';
import { formatOfName } from '../../choose-format.ts';
import { firstBytes, type Input } from '../../input/input.ts';
import { connectToPlace } from '../../stores/connect-to-place.ts';
import { hangingUp, type RemotePlace } from '../remote-connection.ts';
import { openUrl } from './open-url.ts';

const UNMARKED_END = {
  code: 'LENGTH_UNKNOWN',
  message: "The server doesn't say where the file ends, so a download that it broke off would look complete.",
};

function readOnly(): never {
  throw new RunError('UNSUPPORTED', 'An http(s) location can be read, but not written.');
}

/** A file on a web server, as it was when first asked for. */
export async function httpConnection({ address }: Location, format: string | undefined): Promise<Connection> {
  if (!URL.canParse(address)) throw new RunError('INVALID_OPTION', 'It is not a valid URL.');
  const url = new URL(address);
  const { download, hasUnmarkedEnd } = await openUrl(url);
  const { name, mediaType } = download;
  const expected = format ?? formatOfName(name)?.name;
  // Spreadsheets are often exported as HTML, but under any other name a page is a login form or a viewer.
  if (mediaType === 'text/html' && expected !== undefined && !/^html?$/i.test(expected)) {
    if (await (/^xls$/i.test(expected) ? asksForLogin(download) : startsAsPage(download))) {
      download.hangUp();
      throw new RunError('UNKNOWN_FORMAT', `The server sent a web page in place of the ${expected} file.`, {
        hint: 'It may need a login, or have another link for the raw file. --format html reads the tables of the page.',
      });
    }
  }
  const place: RemotePlace = {
    identity: url.href,
    name,
    input: async () => download,
    output: readOnly,
    remove: readOnly,
    hangUp: () => download.hangUp(),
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

async function asksForLogin(input: Input): Promise<boolean> {
  return /<input\b[^<>]*type\s*=\s*["']?password/i.test(String(await firstBytes(input, 1 << 18)));
}

async function startsAsPage(input: Input): Promise<boolean> {
  return /^\s*<(!doctype|!--|html|head|body)/i.test(String(await firstBytes(input, 1024)));
}
