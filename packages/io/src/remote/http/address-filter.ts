import { lookup } from 'node:dns';
import type { RequestOptions } from 'node:http';
import { isIP } from 'node:net';
import { RunError } from '@decant/core';

/** Whether an IP address may be connected to. */
export type AddressFilter = (address: string) => boolean;

/** It names no address, since whoever asked may have no business knowing what a name resolves to. */
function refusal({ hostname }: URL): RunError {
  return new RunError('ADDRESS_REFUSED', `${hostname} is not a public address, so it is not fetched from.`, {
    hint: 'The service can be started with --allow-address.',
  });
}

/** Makes a request connect only to addresses that pass. The lookup is the socket's own, so no second one can differ. */
export function filtered(url: URL, mayConnect: AddressFilter): RequestOptions {
  const host = url.hostname.replace(/^\[|\]$/g, '');
  // A socket looks up no literal address.
  if (isIP(host) && !mayConnect(host)) throw refusal(url);
  return {
    // A pooled socket, or a proxy, would not have been judged.
    agent: false,
    lookup(name, options, done) {
      lookup(name, { ...options, all: true }, (error, found) => {
        const passed = error ? [] : found.filter(({ address }) => mayConnect(address));
        if (passed.length === 0) done(error ?? refusal(url), []);
        else if (options.all) done(null, passed);
        else done(null, passed[0].address, passed[0].family);
      });
    },
  };
}
