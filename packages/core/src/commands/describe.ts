import type { TableFacts } from '../contracts/table.ts';
import type { Field } from '../field.ts';
import type { Notice } from '../notice.ts';
import type { Control, ReadOptions } from '../options.ts';
import { type SourceLike, type SourceStream, withSource } from '../streams/source-stream.ts';
import { type BadRowSummary, BadRowTally } from './bad-row-tally.ts';

/** How `describe` reads its source. */
export interface DescribeOptions extends ReadOptions, Control {}

/** A field, with the reason for its type. */
export interface DescribedField extends Field {
  /** Why it has its type. */
  readonly reason: string;
}

/** What `describe` found. */
export interface Description extends TableFacts {
  /** Its location, with no password. */
  readonly dataset: string;
  /** The name that a target would take from it. */
  readonly name?: string;
  /** Good rows. For a store with several datasets, those of all of them. */
  readonly rowCount: number;
  /** Empty for a store with several datasets. */
  readonly fields: readonly DescribedField[];
  /** The rows that could not be read. */
  readonly badRows: BadRowSummary;
  readonly notices: readonly Notice[];
  /** Given for a store. */
  readonly datasets?: readonly Description[];
}

async function describeDataset(input: SourceStream, control: Control): Promise<Description> {
  await input.initialize(control);
  const { reasons, rowCount: known, ...facts } = input.facts;
  const badRows = new BadRowTally();
  let rowCount = known ?? 0;
  for await (const batch of known === undefined ? input.batches({ ...control, badRows: 'keep' }) : []) {
    rowCount += batch.length;
    badRows.add(batch);
  }
  await input.release();
  const { label, name } = await input.names();
  const fields = input.fields.map((field) => ({ ...field, reason: reasons.get(field.name) ?? '' }));
  return {
    dataset: label,
    name,
    ...facts,
    rowCount,
    fields,
    badRows: badRows.summary,
    notices: [...input.notices, ...badRows.notices],
  };
}

/** What a source holds, judged from every value: its fields, its dialect and its row count. For a store, its datasets. */
export function describe(
  from: SourceLike,
  { signal, onProgress, ...reading }: DescribeOptions = {},
): Promise<Description> {
  const control = { signal, onProgress };
  return withSource(from, reading, (input) =>
    input.endpoint.use(async ({ connection, dataset, label }) => {
      const isStore = connection.holdsMany && (input.settings.dataset ?? dataset ?? input.settings.query) === undefined;
      const names = isStore ? await connection.datasetNames() : [];
      if (names.length === 0) return describeDataset(input, control);
      const datasets: Description[] = [];
      for (const name of names) datasets.push(await describeDataset(input.with({ dataset: name }), control));
      const filled = datasets.length === 1 ? datasets : datasets.filter((each) => each.rowCount > 0);
      if (filled.length === 1) return { ...filled[0], datasets };
      const rowCount = datasets.reduce((sum, each) => sum + each.rowCount, 0);
      const count = datasets.reduce((sum, each) => sum + each.badRows.count, 0);
      const examples = datasets.flatMap(({ badRows }) => badRows.examples.slice(0, 1));
      return { dataset: label, rowCount, fields: [], badRows: { count, examples }, notices: [], datasets };
    }),
  );
}
