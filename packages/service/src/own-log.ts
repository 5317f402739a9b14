import type { LogEntry } from '@decant/pipeline';
import type { WorkOptions } from './options.ts';
import { concealer } from './secrets.ts';

export type OwnLog = (level: LogEntry['level'], message: string) => void;

export function entryOf(level: LogEntry['level'], message: string, step?: string): LogEntry {
  return { time: new Date().toISOString(), level, step, message };
}

/** What a server or a worker says of itself. */
export function ownLog({ onLog }: WorkOptions): OwnLog {
  const conceal = concealer();
  return (level, message) => onLog?.(entryOf(level, conceal(message)));
}
