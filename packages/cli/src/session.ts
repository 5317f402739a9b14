import { type Control, type Notice, printable, stringifyJson } from '@decant/core';
import { writeToStandardOutput } from '@decant/io';
import type { LogLevel } from '@decant/pipeline';
import { ProgressBar } from './terminal/progress-bar.ts';

export interface OutputFlags {
  json?: boolean;
  logLevel?: LogLevel;
}

/** One run of a command: how it reports, and how it is stopped. */
export class Session {
  readonly control: Control;
  readonly flags: OutputFlags;
  /** Loads the whole SDK, which users' pipelines import. Other commands start faster without it. */
  readonly loadSdk: () => Promise<unknown>;
  readonly #bar: ProgressBar | undefined;

  constructor(flags: OutputFlags, signal: AbortSignal, loadSdk: () => Promise<unknown>) {
    this.loadSdk = loadSdk;
    this.flags = flags;
    this.#bar = process.stderr.isTTY && this.#isTalkative ? new ProgressBar(process.stderr) : undefined;
    this.control = { signal, onProgress: this.#bar?.show };
  }

  /** Prints what the SDK returned under `--json`, and otherwise what `render` makes of it. */
  async report(
    result: object,
    render: () => string | Promise<string>,
    stream: NodeJS.WriteStream = process.stdout,
  ): Promise<void> {
    this.print(this.flags.json ? stringifyJson(result, '  ') : await render(), stream);
  }

  print(text: string, stream: NodeJS.WriteStream = process.stdout): void {
    this.#bar?.clear();
    if (!text) return;
    const lines = `${printable(text, '\n')}\n`;
    if (stream === process.stdout) writeToStandardOutput(lines);
    else stream.write(lines);
  }

  /** Words for people, which `--json` and a `--log-level` above info leave out. */
  tell(text: string): void {
    if (!this.flags.json && this.#isTalkative) this.print(text, process.stderr);
  }

  get #isTalkative(): boolean {
    return ['debug', 'info'].includes(this.flags.logLevel ?? 'info');
  }

  tellNotices(notices: readonly Notice[]): void {
    this.tell(notices.map(({ message }) => `note: ${printable(message)}`).join('\n'));
  }
}
