import { type Control, type Notice, printable, stringifyJson } from '@decant/core';
import { ProgressBar } from './terminal/progress-bar.ts';

export interface OutputFlags {
  json?: boolean;
  logLevel?: 'error' | 'info' | 'debug';
}

/** One run of a command: how it reports, and how it is stopped. */
export class Session {
  readonly control: Control;
  readonly flags: OutputFlags;
  readonly #bar: ProgressBar | undefined;

  constructor(flags: OutputFlags, signal: AbortSignal) {
    this.flags = flags;
    this.#bar = process.stderr.isTTY && flags.logLevel !== 'error' ? new ProgressBar(process.stderr) : undefined;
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
    if (text) stream.write(`${printable(text, '\n')}\n`);
  }

  /** Words for people, which `--json` and `--log-level error` leave out. */
  tell(text: string): void {
    if (!this.flags.json && this.flags.logLevel !== 'error') this.print(text, process.stderr);
  }

  tellNotices(notices: readonly Notice[]): void {
    this.tell(notices.map(({ message }) => `note: ${printable(message)}`).join('\n'));
  }
}
