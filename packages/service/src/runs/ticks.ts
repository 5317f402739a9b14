import { quote, RunError } from '@decant/core';
import { Cron } from 'croner';

/** The zone's usual name. */
export function checkTimeZone(timeZone = 'UTC'): string {
  try {
    return new Intl.DateTimeFormat('en', { timeZone }).resolvedOptions().timeZone;
  } catch {
    throw new RunError('INVALID_OPTION', `${quote(timeZone)} is not a time zone.`, {
      hint: 'Give a name such as Europe/Berlin.',
    });
  }
}

/** The first tick after a time, in milliseconds. */
export function tickAfter(cron: string, timezone: string, time: number): number | undefined {
  return new Cron(cron, { timezone }).nextRun(new Date(time))?.getTime();
}
