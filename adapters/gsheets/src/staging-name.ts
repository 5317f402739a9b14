/** `decant-staging-VERSION-TIME-ID`. */
const NAME = /^decant-staging-(\d+)-(\d+)-\d+$/;
const VERSION = 1;
const ABANDONED_AFTER_MILLISECONDS = 6 * 3_600_000;

export function stagingName(sheetId: number): string {
  return `decant-staging-${VERSION}-${Date.now()}-${sheetId}`;
}

export function isStagingName(title: string): boolean {
  return NAME.test(title);
}

/** So old that the run which made it must have been killed. */
export function isAbandonedStaging(title: string): boolean {
  const [, version, time] = NAME.exec(title) ?? [];
  return Number(version) === VERSION && Date.now() - Number(time) > ABANDONED_AFTER_MILLISECONDS;
}
