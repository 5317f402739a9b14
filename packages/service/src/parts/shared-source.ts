import { deserialize } from 'node:v8';
import {
  type Connection,
  type Control,
  type DataError,
  type Findings,
  type Location,
  Pins,
  Reading,
  type ReadOptions,
  type ReadRequest,
  RunError,
  SourceStream,
  type Survey,
  singleTableEndpoint,
  type Table,
  unlessAborted,
  withSource,
} from '@decant/core';
import { fromJobError } from '../queue/job-error.ts';
import { type Answer, Crew } from './crew.ts';
import { sendableLocation, type WorkersOptions } from './options.ts';
import { cannotShare, kindOf, partitionsOf, split } from './split.ts';
import { type Part, type PartLoad, readingToSend, type SentTyping, type Task, VERSION } from './task.ts';

type Work =
  { work: 'survey' } | { work: 'audit'; typing: SentTyping } | { work: 'copy'; typing: SentTyping; load: PartLoad };

interface Setting {
  readonly location: Location;
  readonly kind: Part['kind'];
  readonly connection: Connection;
  readonly label: string;
  readonly dataset: string | undefined;
  readonly crew: Crew;
  readonly control: Control;
}

/** A source that workers read. It is opened, split and surveyed when its stream is initialized. */
export class SharedSource {
  readonly #setting: Setting;
  #parts: readonly Part[] = [];
  #request: ReadRequest | undefined;
  #table: Table | undefined;
  #findings: Findings | undefined;

  constructor(setting: Setting) {
    this.#setting = setting;
  }

  get firstBadRow(): DataError | undefined {
    return this.#findings?.firstBadRow;
  }

  get typing(): SentTyping {
    const [verdicts = [], surveyed = []] = this.#findings?.typing.grounds ?? [];
    return { verdicts: [...verdicts], surveyed: [...surveyed] };
  }

  async open(wanted: ReadRequest): Promise<Table> {
    const { kind, location, connection, label, dataset, control } = this.#setting;
    const request = { ...wanted, dataset };
    const table = await connection.read(request);
    [this.#request, this.#table] = [request, table];
    this.#parts = await unlessAborted(split(kind, location, connection, table), control.signal);
    const reading = new Reading(table, request, label);
    const survey = reading.newSurvey(await Pins.from(request));
    const scanned = reading.needsValues(survey) ? await this.#scan(reading, survey) : {};
    this.#findings = { ...scanned, typing: survey.conclude(table.facts?.dialect?.delimiter) };
    return { fields: table.fields, facts: table.facts, findings: this.#findings, batches: () => table.batches() };
  }

  /** Has each part from `first` on worked on, and gives the answers in order. `rows` came before it. */
  async *run(workOf: (index: number) => Work, first = 0, rows = 0): AsyncGenerator<Answer & { index: number }> {
    const { label, crew, control } = this.#setting;
    if (!this.#request) throw new RunError('INVALID_STATE', 'The source has not been opened.');
    const common = { version: VERSION, label, reading: readingToSend(this.#request) } as const;
    const tasks = this.#parts.map((part, index): Task => ({ ...common, ...workOf(index), part })).slice(first);
    const phase = tasks[0]?.work === 'survey' ? 'scanning' : 'reading';
    let [index, done] = [first, rows];
    for await (const answer of crew.run(tasks)) {
      for (const notice of answer.report.notices) this.#request.notify(notice);
      done += answer.report.rowCount;
      control.onProgress?.({ phase, dataset: label, rows: done, fraction: (index + 1) / this.#parts.length });
      yield { ...answer, index: index++ };
    }
  }

  /** Ends a table's snapshot, whose lock would hold up a commit that alters the same table. */
  async close(): Promise<void> {
    const table = this.#table;
    this.#table = undefined;
    await table?.close?.();
  }

  /** A part whose evidence can't be merged exactly is read again, here. */
  async #scan(reading: Reading, survey: Survey): Promise<Omit<Findings, 'typing'>> {
    const { signal } = this.#setting.control;
    let rowCount = 0;
    let firstBadRow: DataError | undefined;
    for await (const { report, state, index } of this.run(() => ({ work: 'survey' }))) {
      rowCount += report.rowCount;
      firstBadRow ??= report.firstBadRow && (fromJobError(report.firstBadRow) as DataError);
      if (survey.merge(deserialize(await state()))) continue;
      for (const partition of partitionsOf(this.#parts[index])) await reading.scan(survey, { signal }, partition);
    }
    return { rowCount, firstBadRow };
  }
}

export async function withSharedSource<T>(
  from: string | URL,
  reading: ReadOptions,
  options: WorkersOptions & Control,
  work: (stream: SourceStream, shared: SharedSource) => Promise<T>,
): Promise<T> {
  const location = sendableLocation(from);
  const kind = await kindOf(location);
  const control = { signal: options.signal, onProgress: options.onProgress };
  return withSource(from, reading, (input) =>
    input.endpoint.use(async ({ connection }) => {
      if (kind !== 'table' && connection.holdsMany) throw cannotShare(location);
      const { label, name, dataset } = await input.names();
      const crew = await Crew.open(options);
      const shared = new SharedSource({ location, kind, connection, label, dataset, crew, control });
      const endpoint = singleTableEndpoint(label, {
        datasetNames: async () => (name === undefined ? [] : [name]),
        read: (request) => shared.open(request),
      });
      try {
        return await work(new SourceStream(endpoint, reading), shared);
      } finally {
        await Promise.allSettled([shared.close(), crew.close()]);
      }
    }),
  );
}
