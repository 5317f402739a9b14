import { type Notice, NoticeBoard } from '../notice.ts';
import type { Control } from '../options.ts';
import { REJECT_FIELDS, rejectRows } from '../steps/rejects.ts';
import type { Step } from '../steps/step.ts';
import { CommitGroup } from './commit-group.ts';
import type { Destination } from './destination.ts';
import type { Flow, FlowResult, RowCounts } from './flow.ts';
import { FlowRun } from './flow-run.ts';
import { Load } from './load.ts';
import { StagingOrder } from './staging-order.ts';

export interface DeliveryOptions extends Control {
  /** Where bad rows go, and how many may. Without it, the first one stops the delivery. */
  readonly rejects?: { readonly to: Destination; readonly most?: number };
  /** In place of `rejects`: sees each batch just before it is written, with all its bad rows. */
  readonly screen?: Step;
}

export interface DeliveryResult extends RowCounts {
  readonly datasets: readonly FlowResult[];
  readonly notices: readonly Notice[];
}

/**
 * Flows whose targets are all prepared before any commits. Call `connect`, one of the `write` methods, `prepare` and
 * `commit`, and `close` whatever happens. Short of a commit, every target then is as it was.
 */
export class Delivery {
  readonly #flows: readonly Flow[];
  readonly #options: DeliveryOptions;
  readonly #board = new NoticeBoard();
  readonly #group = new CommitGroup();
  readonly #loads: Load[] = [];
  readonly #runs: FlowRun[] = [];
  #rejects: Load | undefined;

  constructor(flows: readonly Flow[], options: DeliveryOptions = {}) {
    this.#flows = flows;
    this.#options = options;
  }

  /** Has every target accept its mode. Nothing is read yet. */
  async connect(): Promise<void> {
    const { signal, onProgress, rejects } = this.#options;
    for (const flow of this.#flows) {
      const loads: Load[] = [];
      for (const to of flow.targets) loads.push(await this.#connect(to, flow.name ?? (await flow.source.names()).name));
      this.#runs.push(new FlowRun(flow, loads, { signal, onProgress }));
    }
    this.#rejects = rejects && (await this.#connect(rejects.to, 'rejects'));
  }

  /** Whether its targets can be written on a guess at the fields of a source in the store with this identity. */
  takesGuessFrom(identity: string): boolean {
    return this.#loads.every((load) => load.takesGuess && load.identity !== identity);
  }

  /** In place of all that follows `connect`: finds what each load would do. */
  async plan(): Promise<DeliveryResult> {
    for (const run of this.#runs) await run.plan();
    return this.#result();
  }

  /** Stages the rows of one flow after another. */
  async write(): Promise<void> {
    for (const write of await this.#writers()) await write();
  }

  /** Stages all the flows at the same time. `onError` must fire the signal, so that the others stop too. */
  async writeSideBySide(onError: (error: unknown) => void): Promise<void> {
    const writing = (await this.#writers()).map((write) => write());
    await Promise.all(writing.map((flow) => flow.catch(onError)));
    await Promise.all(writing);
  }

  prepare(): Promise<void> {
    const { rowsWritten: rows, datasets } = this.#result();
    this.#options.onProgress?.({ phase: 'committing', dataset: datasets.at(-1)?.targets.join(', ') ?? '', rows });
    return this.#group.prepare(this.#options.signal);
  }

  /** If it fails after some targets have landed, a `PartialCommitError` says which. */
  async commit(): Promise<DeliveryResult> {
    await this.#group.commit();
    return this.#result();
  }

  async close(): Promise<void> {
    await this.#group.abort();
    await Promise.allSettled([
      ...this.#runs.map((run) => run.closeSteps()),
      ...this.#flows.map(({ source }) => source.release()),
      ...this.#loads.splice(0).map((load) => load.release()),
    ]);
  }

  async #connect(to: Destination, sourceName: string | undefined): Promise<Load> {
    const context = { group: this.#group, notify: this.#board.notify, signal: this.#options.signal };
    const load = await Load.connect(to, sourceName, context);
    this.#loads.push(load);
    return load;
  }

  async #writers(): Promise<(() => Promise<void>)[]> {
    const { signal, rejects, screen } = this.#options;
    // Staged first, so that it commits first: no load lands without the record of what it left out.
    await this.#rejects?.stage(REJECT_FIELDS);
    const onBadRows = this.#rejects ? rejectRows(this.#rejects, rejects?.most) : screen;
    const order = new StagingOrder(
      this.#runs.flatMap(({ loads }) => loads),
      signal,
    );
    return this.#runs.map((run) => () => run.write(order, onBadRows));
  }

  #result(): DeliveryResult {
    const datasets = this.#runs.map(({ result }) => result);
    for (const [index, { notices }] of this.#runs.entries()) {
      const prefix = datasets.length > 1 ? `${datasets[index].source}: ` : '';
      for (const notice of notices) this.#board.notify({ ...notice, message: prefix + notice.message });
    }
    const total = (count: keyof RowCounts): number => datasets.reduce((sum, dataset) => sum + dataset[count], 0);
    return {
      rowsRead: total('rowsRead'),
      rowsWritten: total('rowsWritten'),
      rowsRejected: total('rowsRejected'),
      datasets,
      notices: this.#board.notices,
    };
  }
}

/** A whole delivery, for a caller with nothing to do between its phases. */
export async function deliver(flows: readonly Flow[], options?: DeliveryOptions): Promise<DeliveryResult> {
  const delivery = new Delivery(flows, options);
  try {
    await delivery.connect();
    await delivery.write();
    await delivery.prepare();
    return await delivery.commit();
  } finally {
    await delivery.close();
  }
}
