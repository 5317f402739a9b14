import {
  type Notify,
  PartialCommitError,
  type Stage,
  type Transaction,
  throwIfAborted,
  type WriteRequest,
} from '@decant/core';
import { explained, explaining } from '../server/errors.ts';
import type { Server } from '../server/server.ts';
import { CollectionStage } from './collection-stage.ts';
import { Merge } from './merge.ts';
import { MergeGroup } from './merge-group.ts';
import { Rebuild } from './rebuild.ts';
import { Run } from './run.ts';
import { hold, sweep } from './sweep.ts';
import { isMerge, targetFor } from './target.ts';

function namesOf(loads: readonly (Merge | Rebuild)[]): string[] {
  return loads.map(({ target }) => target.name);
}

/** The loads into one database. Those that merge commit together; each that makes a collection anew is one rename. */
export class MongoTransaction implements Transaction {
  readonly #server: Server;
  readonly #stopping = new AbortController();
  readonly #stages: CollectionStage[] = [];
  readonly #rebuilds: Rebuild[] = [];
  readonly #merges: Merge[] = [];
  #notify: Notify = () => {};
  #run: Run | undefined;
  #group: MergeGroup | undefined;
  /** An abort may come at any time, and waits for this. */
  #working: Promise<unknown> = Promise.resolve();

  constructor(server: Server) {
    this.#server = server;
  }

  stage(request: WriteRequest): Promise<Stage> {
    return this.#work(async () => {
      const server = this.#server;
      this.#notify = request.notify;
      await sweep(server, [request.dataset as string], request.notify);
      const target = await targetFor(server, request);
      this.#run ??= await Run.start(server);
      const stage = new CollectionStage(server, target);
      this.#stages.push(stage);
      if (isMerge(target)) this.#merges.push(new Merge(server, this.#run, target, stage));
      else {
        const rebuild = new Rebuild(server, this.#run, target, stage.parcels);
        this.#rebuilds.push(rebuild);
        stage.receiver = rebuild;
        await rebuild.create();
      }
      return stage;
    });
  }

  prepare(): Promise<void> {
    return this.#work(async () => {
      const { signal } = this.#stopping;
      const run = this.#run;
      if (!run) return;
      for (const rebuild of this.#rebuilds) await rebuild.finish(signal);
      for (const merge of this.#merges) await merge.gatherKeys(signal);
      await hold(this.#server, run, namesOf([...this.#merges, ...this.#rebuilds]), this.#notify, signal);
      for (const rebuild of this.#rebuilds) await rebuild.verify();
      if (this.#merges.length === 0) return;
      this.#group = new MergeGroup(this.#server, run, this.#merges, this.#notify, signal);
      await this.#group.apply();
    });
  }

  commit(): Promise<void> {
    return this.#work(async () => {
      await this.#group?.commit();
      const landed = namesOf(this.#merges);
      for (const [index, rebuild] of this.#rebuilds.entries()) {
        try {
          await this.#run?.renew();
          await rebuild.publish();
        } catch (error) {
          if (landed.length === 0) throw error;
          throw new PartialCommitError(landed, namesOf(this.#rebuilds.slice(index)), explained(error));
        }
        landed.push(rebuild.target.name);
      }
      // The rows have landed. What can't be cleared now, the next run clears.
      await this.#end().catch(() => {});
    });
  }

  async abort(): Promise<void> {
    this.#stopping.abort();
    await this.#working;
    await this.#end();
  }

  #work<T>(job: () => Promise<T>): Promise<T> {
    const result = this.#working.then(() => {
      throwIfAborted(this.#stopping.signal);
      return explaining(job());
    });
    this.#working = result.catch(() => {});
    return result;
  }

  async #end(): Promise<void> {
    // A closed stage takes no more, so nothing is sent after the inserts have settled.
    for (const stage of this.#stages) stage.close();
    for (const rebuild of this.#rebuilds) await rebuild.settle();
    await this.#group?.endTransaction();
    await this.#run?.end();
  }
}
