import {
  type ByteSource,
  type Format,
  type FormatWriter,
  RunError,
  type Stage,
  startWriting,
  type Transaction,
  type WriteRequest,
} from '@decant/core';
import { rethrowAsChanged } from './changed-meanwhile.ts';
import type { Output } from './output.ts';

export interface OpenOutput {
  readonly format: Format;
  readonly output: Output;
  /** The content to append to. */
  readonly existing?: ByteSource;
}

export function refuseUpsert({ mode }: WriteRequest): void {
  if (mode !== 'upsert') return;
  throw new RunError('UNSUPPORTED', "A file or stream can't be upserted into.", {
    hint: 'Use a database, or --mode append or replace.',
  });
}

/** The writing of one file or stream in some format. */
export class FormatTransaction implements Transaction {
  readonly #open: (request: WriteRequest) => Promise<OpenOutput>;
  #output: Output | undefined;
  #writer: FormatWriter | undefined;
  #onFailure: typeof rethrowAsChanged | undefined;

  constructor(open: (request: WriteRequest) => Promise<OpenOutput>) {
    this.#open = open;
  }

  async stage(request: WriteRequest): Promise<Stage> {
    refuseUpsert(request);
    const { format, output, existing } = await this.#open(request);
    this.#output = output;
    if (request.mode === 'append') this.#onFailure = rethrowAsChanged;
    const writer = await startWriting(format, output, request, existing);
    this.#writer = writer;
    return {
      fields: writer.fields,
      check: writer.check?.bind(writer),
      write: (batch) => writer.write(batch),
      get isAbandoned() {
        return output.isAbandoned;
      },
    };
  }

  async prepare(): Promise<void> {
    await this.#writer?.finish();
    await this.#writer?.close?.();
    this.#writer = undefined;
    await this.#output?.prepare().catch(this.#onFailure);
  }

  async commit(): Promise<void> {
    await this.#output?.commit().catch(this.#onFailure);
  }

  async abort(): Promise<void> {
    await this.#output?.abort();
    await this.#writer?.close?.();
  }
}
