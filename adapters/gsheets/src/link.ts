import type { Location } from '@decant/core';

/** Links that export or publish a spreadsheet are ordinary downloads, and don't match. */
const LINK =
  /^https?:\/\/docs\.google\.com\/(?:a\/[^/]+\/)?spreadsheets\/(?:u\/\d+\/)?d\/([\w-]+)(?:\/(?:edit|view|htmlview|preview)?)?(?:\?|$)/i;

export function spreadsheetIdIn(address: string): string | undefined {
  return LINK.exec(address)?.[1];
}

/** The id of the sheet that a link points to, unless it names one after its `#`. */
export function sheetIdIn({ address, dataset }: Location): number | undefined {
  const id = /(?:^|[?&])gid=(\d+)(?:&|$)/.exec(dataset ?? address)?.[1];
  return id === undefined ? undefined : Number(id);
}

/** A proxy or a test server that stands in for Google's hosts. */
export function customEndpoint(): string | undefined {
  return process.env.DECANT_SHEETS_ENDPOINT || undefined;
}
