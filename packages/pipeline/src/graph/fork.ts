import type { Batch } from '@decant/core';
import { iteratorOf } from '../iterator-of.ts';
import { BatchQueue } from './batch-queue.ts';
import { toBatch } from './gather.ts';
import type { StepScope } from './scope.ts';
import type { Chunk, Edge, Outlet } from './table.ts';

/** How far one branch may be ahead of another, in batches. */
const MOST_AHEAD = 2;

interface Branch {
  readonly queue: BatchQueue;
  state: 'unread' | 'reading' | 'closed';
}

/** Gives every branch every batch, at the pace of the slowest. A branch that has not begun holds none back: it spools. */
class Tee {
  readonly #branches: readonly Branch[];
  readonly #chunks: AsyncIterator<Chunk>;
  #fetching: Promise<void> | undefined;
  #isDone = false;
  #onRoom: (() => void) | undefined;

  constructor(edge: Edge, count: number, scope: StepScope) {
    this.#chunks = edge.batches[Symbol.asyncIterator]();
    this.#branches = Array.from({ length: count }, () => ({ queue: new BatchQueue(MOST_AHEAD), state: 'unread' }));
    scope.defer(() => {
      for (const { queue } of this.#branches) queue.close();
    });
  }

  read(index: number): AsyncIterable<Batch> {
    const branch = this.#branches[index];
    return iteratorOf(
      () => this.#next(branch),
      () => this.#close(branch),
    );
  }

  async #next(branch: Branch): Promise<IteratorResult<Batch>> {
    while (branch.state !== 'closed') {
      branch.state = 'reading';
      const value = branch.queue.take();
      this.#onRoom?.();
      if (value) return { value };
      if (this.#isDone) break;
      await (this.#fetching ?? this.#beginFetch());
    }
    return { done: true, value: undefined };
  }

  async #close(branch: Branch): Promise<void> {
    branch.state = 'closed';
    branch.queue.close();
    this.#onRoom?.();
    if (this.#branches.every(({ state }) => state === 'closed')) await this.#chunks.return?.();
  }

  /** After a failure it stays rejected, so that no branch takes that for the end. */
  #beginFetch(): Promise<void> {
    this.#fetching = this.#fetch().then(() => {
      this.#fetching = undefined;
    });
    return this.#fetching;
  }

  async #fetch(): Promise<void> {
    while (this.#branches.some(({ state, queue }) => state === 'reading' && queue.size >= MOST_AHEAD)) {
      await new Promise<void>((resolve) => {
        this.#onRoom = resolve;
      });
    }
    const next = await this.#chunks.next();
    this.#isDone = next.done ?? false;
    if (next.done) return;
    // Batches can't be changed, so no branch sees another's edits.
    const batch = toBatch(next.value);
    for (const { state, queue } of this.#branches) if (state !== 'closed') queue.add(batch);
  }
}

export function fork(outlet: Outlet, count: number, scope: StepScope): Outlet[] {
  if (count === 1) return [outlet];
  let opening: Promise<{ edge: Edge; tee: Tee }> | undefined;
  return Array.from({ length: count }, (_, index) => async () => {
    opening ??= outlet().then((edge) => ({ edge, tee: new Tee(edge, count, scope) }));
    const { edge, tee } = await opening;
    return { ...edge, batches: tee.read(index) };
  });
}
