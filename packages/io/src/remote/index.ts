import type { Driver } from '@decant/core';

export { GOOGLE_RETRIES, googleError, googleStatusOf, loadGoogleCredentials } from './google.ts';
export { importPeer } from './import-peer.ts';
export { isPassingStatus, retrying, timeoutMilliseconds } from './patience.ts';
export { refuseWebPage } from './web-page.ts';

export const getJson: typeof import('./http/get-json.ts').getJson = async (...request) =>
  (await import('./http/get-json.ts')).getJson(...request);

export const receiveUrl: typeof import('./http/open-url.ts').receiveUrl = async (...request) =>
  (await import('./http/open-url.ts')).receiveUrl(...request);

/** A file on a web server, as a connection. */
export const connectToUrl: Driver['connect'] = async (location, format) =>
  (await import('./http/connection.ts')).httpConnection(location, format);

const httpDriver: Driver = {
  name: 'http',
  accepts: ({ scheme }) => scheme === 'http' || scheme === 'https',
  connect: connectToUrl,
};

const s3Driver: Driver = {
  name: 's3',
  accepts: ({ scheme }) => scheme === 's3',
  connect: async (location, format) => (await import('./s3/connection.ts')).s3Connection(location, format),
};

export const remoteDrivers: readonly Driver[] = [httpDriver, s3Driver];
