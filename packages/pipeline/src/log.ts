import { appendFileSync } from 'node:fs';
import { checkChoice, messageOf, printable, RunError } from '@decant/core';

/** From the most talkative. `status` is a run's start, its end and its figures. */
export const LOG_LEVELS = ['debug', 'info', 'warn', 'error', 'status', 'silent'] as const;
/** From the most that is logged to the least. */
export type LogLevel = (typeof LOG_LEVELS)[number];

/** One line of a pipeline's log. */
export interface LogEntry {
  /** In ISO 8601. */
  readonly time: string;
  readonly level: Exclude<LogLevel, 'silent'>;
  readonly step?: string;
  readonly message: string;
}

export interface LogOptions {
  /** The least that is written. The default is `warn` from code, and `info` on the command line. */
  logLevel?: LogLevel;
  /** Lines are appended here too, from `info` up even if the level is higher. */
  logFile?: string;
  /** Gets every entry, whatever the level. */
  onLog?: (entry: LogEntry) => void;
  /** Takes secrets out of each message. */
  conceal?: (text: string) => string;
}

export function logLine({ level, step, message }: LogEntry): string {
  const prefix = `${level === 'info' || level === 'status' ? '' : `${level}: `}${step === undefined ? '' : `[${step}] `}`;
  return printable(prefix + message, '\n');
}

function append(logFile: string, line: string): void {
  try {
    appendFileSync(logFile, line);
  } catch (cause) {
    throw new RunError('STORE_FAILED', `The log can't be written: ${messageOf(cause)}`, { dataset: logFile, cause });
  }
}

/** Writes to standard error. */
export class Log {
  readonly #options: LogOptions;
  readonly #step: string | undefined;

  constructor(options: LogOptions = {}, step?: string) {
    checkChoice('logLevel', options.logLevel, LOG_LEVELS);
    this.#options = options;
    this.#step = step;
  }

  /** The same log, with a step's name on each line. */
  of(step: string): Log {
    return new Log(this.#options, step);
  }

  shows(level: LogLevel): boolean {
    return LOG_LEVELS.indexOf(level) >= LOG_LEVELS.indexOf(this.#options.logLevel ?? 'warn');
  }

  conceal(text: string): string {
    return this.#options.conceal?.(text) ?? text;
  }

  write(level: LogEntry['level'], message: string): void {
    const entry = this.record(level, message);
    if (this.shows(level)) process.stderr.write(`${logLine(entry)}\n`);
  }

  /** A run's start, figures and end. Code that has set no level doesn't get them on standard error. */
  report(message: string): void {
    if (this.#options.logLevel === undefined) this.record('status', message);
    else this.write('status', message);
  }

  /** Everywhere but on standard error, for what the caller shows itself. */
  record(level: LogEntry['level'], message: string): LogEntry {
    const { onLog, logFile, logLevel } = this.#options;
    const entry = { time: new Date().toISOString(), level, step: this.#step, message: this.conceal(message) };
    onLog?.(entry);
    if (logFile !== undefined && (level !== 'debug' || logLevel === 'debug'))
      append(logFile, `${entry.time} ${logLine(entry)}\n`);
    return entry;
  }
}
