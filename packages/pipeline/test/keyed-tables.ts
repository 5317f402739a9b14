// Random tables in every form that a batch can take, and a slow but plain account of how their values compare.
import {
  Batch,
  type Column,
  Decimal,
  type Field,
  type FieldType,
  packText,
  runSteps,
  type Step,
  stringifyJson,
  textOf,
  traceRow,
  type Value,
  ValueColumn,
} from '@decant/core';
import fc from 'fast-check';
import { collect } from '../../../test/helpers.ts';
import type { Operator } from '../src/graph/operator.ts';
import type { StepScope } from '../src/graph/scope.ts';
import type { Table } from '../src/graph/table.ts';

const exact = (digits: string) => new Decimal(digits);
const bytes = (...values: number[]) => new Uint8Array(values);

/** Each type's values in ascending order. Those in one list are equal. */
const LADDERS: Record<FieldType, Value[][]> = {
  string: ['', '\0', '\0a', ' a', 'B', 'a', 'a\0', 'abcd', 'abcde', 'x'.repeat(300), `${'x'.repeat(300)}y`, 'é']
    .concat('\ud800', '\ud801', '\uffff', '😀')
    .map((text) => [text]),
  integer: [
    ...[-(10n ** 400n), -(2n ** 63n) - 1n, -(2n ** 63n), -999_999_999_999_999, -10, -9, 0, 2, 10, 999_999_999_999_999],
    ...[2 ** 53 - 1, 2n ** 53n, 2n ** 53n + 1n, 10n ** 30n - 1n, 10n ** 30n, 10n ** 30n + 1n, 10n ** 400n],
  ].map((number) => [number]),
  decimal: [
    ...[exact('-0.10000000000000000002'), exact('-0.10000000000000000001'), -0.1, exact('-0.09999999999999999999')],
    ...[0, 1e-7, 0.1, exact('0.10000000000000000001'), exact('0.100000000000000000011'), 0.2, 2, 10, 99999999999999.9],
    exact('9007199254740993'),
  ].map((number) => [number]),
  float: [[-Infinity], [-1e300], [-1.5], [0, -0], [5e-324], [0.1], [2], [1e21], [Infinity], [Number.NaN]],
  boolean: [[false], [true]],
  date: [['0001-01-01'], ['2024-02-29'], ['2024-10-01']],
  time: [['09:00:00', '09:00:00.000'], ['09:00:00.05'], ['09:00:00.5', '09:00:00.50'], ['09:00:10']],
  datetime: [
    ['2024-01-01T00:00:00', '2024-01-01T00:00:00.0'],
    ['2024-01-01T00:00:00.000000001'],
    ['2024-01-01T10:00:00'],
  ],
  timestamp: [
    ['2024-01-01T08:00:00+09:00', '2023-12-31T23:00:00Z'],
    ['2024-01-01T00:00:00Z', '2023-12-31T19:00:00.00-05:00', '2024-01-01T00:00:00.000Z'],
    ['2024-01-01T00:00:00.1Z'],
    ['9999-12-31T23:00:00-05:00'],
  ],
  json: [
    [false],
    [true],
    [2],
    [10],
    [2n ** 64n],
    ['10'],
    ['2'],
    [[1, 2]],
    [
      { a: 1, b: [2] },
      { b: [2], a: 1 },
    ],
  ],
  binary: [[bytes()], [bytes(0)], [bytes(0, 0)], [bytes(1)], [bytes(255, 0)]],
};

export const TYPES = Object.keys(LADDERS) as FieldType[];

export interface Cell {
  value: Value;
  /** Its place on its type's ladder; null for null. */
  rank: number | null;
}

export interface TestRow {
  cells: Cell[];
  position: number;
  dataset?: string;
  /** What each cell would be in a CSV file. */
  spellings: (string | null)[];
}

export interface TestTable {
  fields: Field[];
  rows: TestRow[];
  batches: Batch[];
}

const FORMS = ['values', 'text', 'as written', 'respelt', 'respelt values'] as const;
type Form = (typeof FORMS)[number];

function cellOf(type: FieldType) {
  const cells = LADDERS[type].flatMap((values, rank) => values.map((value): Cell => ({ value, rank })));
  return fc.constantFrom<Cell>({ value: null, rank: null }, ...cells);
}

function columnOf(values: Value[], type: FieldType, form: Form): Column {
  const texts = values.map((value) => (value === null ? null : type === 'json' ? stringifyJson(value) : textOf(value)));
  const needsValues = texts.some((text) => text?.isWellFormed() === false || (type === 'binary' && text === ''));
  if (form === 'values' || needsValues) return new ValueColumn(values);
  if (form === 'text') return packText(texts, type);
  if (form === 'as written') return packText(texts, 'untyped').as(type);
  const respelt = texts.map((text) => (text === null ? 'N/A' : `<${text}>`));
  const original = packText(respelt, 'untyped');
  return form === 'respelt' ? packText(texts, type, original) : new ValueColumn(values, original);
}

function spellingOf(column: Column, row: number) {
  const value = (column.original ?? column).get(row);
  return value === null ? null : textOf(value);
}

/** Fields are named by `prefix` and their index. Positions tell all rows apart. */
export function tableOf(types: readonly FieldType[], prefix = 'f'): fc.Arbitrary<TestTable> {
  const fields = types.map((type, index) => ({ name: `${prefix}${index}`, type }));
  const part = fc.record({
    cells: fc.array(fc.tuple(...types.map(cellOf)), { maxLength: 12 }),
    forms: fc.tuple(...types.map(() => fc.constantFrom(...FORMS))),
    dataset: fc.constantFrom('a.csv', 'a.csv', 'b.csv'),
  });
  return fc.array(part, { maxLength: 6 }).map((parts) => {
    const rows: TestRow[] = [];
    const batches = parts.map(({ cells, forms, dataset }) => {
      const valuesAt = (index: number) => cells.map((row) => row[index].value);
      const columns = types.map((type, index) => columnOf(valuesAt(index), type, forms[index]));
      const positions = cells.map((_, row) => rows.length + row + 1);
      for (const [row, position] of positions.entries()) {
        rows.push({ cells: cells[row], position, dataset, spellings: columns.map((each) => spellingOf(each, row)) });
      }
      return new Batch(fields, { columns, positions, origin: { unit: 'line', dataset } });
    });
    return { fields, rows, batches };
  });
}

export const anyTypes = (count: number) => fc.array(fc.constantFrom(...TYPES), { minLength: count, maxLength: count });

/** Everything spills; some does; nothing does. */
export const MEMORIES = [1, 700, undefined];

export function keyOf({ cells }: TestRow, count: number) {
  return String(cells.slice(0, count).map(({ rank }) => rank));
}

export function groupsOf(rows: TestRow[], keyLength: number) {
  const groups = new Map<string, TestRow[]>();
  for (const row of rows) groups.set(keyOf(row, keyLength), [...(groups.get(keyOf(row, keyLength)) ?? []), row]);
  return groups;
}

export function expected({ cells, position, dataset, spellings }: TestRow) {
  return { values: cells.map(({ value }) => value), position, dataset, spellings };
}

export function actual(batches: Batch[]) {
  return batches.flatMap((batch) =>
    batch.rows().map((values, row) => ({
      values,
      position: traceRow(batch.origin, batch.positions[row]).position,
      dataset: traceRow(batch.origin, batch.positions[row]).dataset,
      spellings: batch.columns.map((column) => spellingOf(column, row)),
    })),
  );
}

type Batches = { fields: readonly Field[]; batches: Iterable<Batch> };

function streamed({ fields, batches }: Batches): Table {
  return {
    fields,
    batches: (async function* () {
      yield* batches;
    })(),
  };
}

export function through(step: Step, table: Batches, signal?: AbortSignal) {
  return runSteps(streamed(table).batches, [step.start(table.fields, undefined, signal)]);
}

export async function joined(operator: Operator, left: Batches, right: Batches) {
  const unused = () => Promise.reject(new Error('A join of two inputs takes them separately.'));
  const input = { count: 2, asTheyCome: unused, typed: unused, separately: async () => [left, right].map(streamed) };
  const scope: Partial<StepScope> = { signal: new AbortController().signal, defer: () => {} };
  const table = (await operator.open(input, scope as StepScope)) as Table;
  return { fields: table.fields, batches: await collect(table.batches) };
}
