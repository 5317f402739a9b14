import { counted, DataError, quote, Spool } from '@decant/core';
import { type Piece, piecesOf } from './blocks.ts';
import { type Descriptor, isLocal, parseDescriptor } from './descriptor.ts';

/** The lines of one table that have arrived and are not yet read. All but the first piece wait in the spool. */
class Backlog {
  isWanted = true;
  readonly #spool: Spool;
  #first: Buffer | undefined;
  #spooled = 0;
  #nextSpooled: (() => Buffer | undefined) | undefined;

  constructor(spool: Spool) {
    this.#spool = spool;
  }

  add(lines: Buffer): void {
    if (!this.isWanted) return;
    if (!this.#first && this.#spooled === 0) this.#first = lines;
    else {
      if (this.#spooled++ === 0) this.#nextSpooled = this.#spool.mark()();
      this.#spool.add(lines);
    }
  }

  take(): Buffer | undefined {
    const first = this.#first;
    this.#first = undefined;
    if (first || this.#spooled === 0) return first;
    this.#spooled--;
    return this.#nextSpooled?.();
  }
}

/** Reads the protocol. Nothing is read until it is asked for; asking for a later table spools those before it. */
export class WireReader {
  readonly #pieces: AsyncGenerator<Piece>;
  readonly #spool = new Spool();
  #backlogs: Backlog[] = [];
  #block = 0;
  #hasEnded = false;
  #pulling: Promise<void> | undefined;

  constructor(chunks: AsyncIterable<Buffer>) {
    this.#pieces = piecesOf(chunks);
  }

  /** Call it first. Gives nothing if there are no bytes at all. */
  async descriptor(): Promise<Descriptor | undefined> {
    const { done, value } = await this.#pieces.next();
    if (done) return undefined;
    const end = value.lines.indexOf('\n') + 1;
    const descriptor = parseDescriptor(value.lines.toString('utf8', 0, end).trimEnd());
    this.#backlogs = descriptor.resources.filter(isLocal).map(() => new Backlog(this.#spool));
    this.#file({ block: 0, lines: value.lines.subarray(end) });
    return descriptor;
  }

  /** The lines of the nth local resource, from 0. */
  async *table(index: number): AsyncGenerator<Buffer> {
    const backlog = this.#backlogs[index];
    const isLast = index === this.#backlogs.length - 1;
    try {
      for (;;) {
        const lines = backlog.take();
        if (lines) yield lines;
        else if (this.#hasEnded || (!isLast && this.#block > index + 1)) return;
        else await this.#pull();
      }
    } finally {
      backlog.isWanted = false;
    }
  }

  /** Reads to the end, and discards whatever nobody has asked for. */
  async finish(): Promise<void> {
    for (const backlog of this.#backlogs) backlog.isWanted = false;
    while (!this.#hasEnded) await this.#pull();
  }

  close(): void {
    this.#spool.close();
  }

  /** A failed pull stays, so that every reader gets its error. */
  #pull(): Promise<void> {
    this.#pulling ??= this.#pieces.next().then(({ done, value }) => {
      if (done && this.#block < this.#backlogs.length) throw this.#wrongCount(`only ${this.#block}`);
      if (done) this.#hasEnded = true;
      else this.#file(value);
      this.#pulling = undefined;
    });
    return this.#pulling;
  }

  #file({ block, lines }: Piece): void {
    this.#block = block;
    if (lines.length === 0) return;
    if (block > this.#backlogs.length) throw this.#wrongCount('more');
    if (block === 0) {
      const line = lines.toString('utf8', 0, lines.indexOf('\n'));
      throw new DataError('BAD_SYNTAX', `A blank line must follow the descriptor, but ${quote(line)} does.`);
    }
    this.#backlogs[block - 1].add(lines);
  }

  #wrongCount(found: string): DataError {
    const reason = `The descriptor has ${counted(this.#backlogs.length, 'local resource')}, but ${found} followed it.`;
    return new DataError('BAD_SYNTAX', reason, { hint: 'One blank line begins each table, even one with no rows.' });
  }
}
