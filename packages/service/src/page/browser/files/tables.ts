import type { Extraction } from '../../../resources/shapes.ts';
import { type Child, h } from '../dom.ts';
import { counted, empty, grouped, select, type TableColumn, table } from '../widgets.ts';
import { FORM_ID, guessed } from './corrections-form.ts';

type Field = Extraction['fields'][number];
type Row = Extraction['preview'][number];

const NUMBER_TYPES = ['integer', 'decimal', 'float'];
export const PINS: Readonly<Record<string, string>> = {
  string: 'string',
  integer: 'integer',
  decimal: 'decimal',
  'decimal:point': 'decimal, as 1,234.5',
  'decimal:comma': 'decimal, as 1.234,5',
  float: 'float',
  boolean: 'boolean',
  date: 'date',
  'date:dmy': 'date, day first',
  'date:mdy': 'date, month first',
  time: 'time',
  datetime: 'datetime',
  'datetime:dmy': 'datetime, day first',
  'datetime:mdy': 'datetime, month first',
  timestamp: 'timestamp',
  'timestamp:utc': 'timestamp, in UTC',
  json: 'json',
};

function cellOf(text: string | null): Child {
  if (!text) return h('span', { class: 'null' }, text === null ? 'null' : 'empty');
  // A line break would make the row as tall as the text.
  return h('span', { title: text.length > 40 && text }, text.replace(/\r?\n|\r/g, '↵'));
}

export function previewTable({ fields, preview, rowCount }: Extraction): Child {
  if (preview.length === 0) return empty('It has no rows that can be read.');
  const columns = fields.map(
    ({ name, type, unit }, index): TableColumn<Row> => [
      [name, h('small', {}, unit ? `${type}, ${unit}` : type)],
      NUMBER_TYPES.includes(type) ? 'number' : '',
      (row) => cellOf(row[index]),
    ],
  );
  const position: TableColumn<Row> = [
    h('span', { class: 'unseen' }, 'Row'),
    'number',
    (_, index) => grouped(index + 1),
  ];
  return [
    table('Preview', 'preview', [position, ...columns], preview),
    preview.length < rowCount &&
      h('p', { class: 'soft' }, `The first ${preview.length} of ${counted(rowCount, 'row')}.`),
  ];
}

/** A choice of type goes into `types`, which the corrections form sends. */
export function fieldsTable(
  { fields, audit }: Extraction,
  pinned: ReadonlySet<string>,
  types: Map<string, string>,
): Child {
  const chooser = ({ name, type }: Field): Child => {
    const choices = [['', guessed(pinned.has(name) ? undefined : type)] as const, ...Object.entries(PINS)];
    const element = select({ 'aria-label': `Type of ${name}` }, choices, types.get(name));
    element.onchange = () => (element.value ? types.set(name, element.value) : types.delete(name));
    return element;
  };
  const distinct = (index: number): string => {
    const { distinctCount, distinctExact } = audit.fields[index];
    return `${distinctExact ? '' : '≈'}${grouped(distinctCount)}`;
  };
  const columns: TableColumn<Field>[] = [
    ['Field', 'name', ({ name, description }) => [name, description && h('small', {}, description)]],
    ['Type', 'tight', chooser],
    ['Why', 'soft optional', ({ reason }) => reason],
    ['Nulls', 'number optional', (_, index) => grouped(audit.fields[index].nullCount)],
    ['Distinct', 'number optional', (_, index) => distinct(index)],
  ];
  return [
    table('Fields', '', columns, fields),
    h('div', { class: 'row' }, h('button', { id: 'apply-types', form: FORM_ID }, 'Apply types')),
  ];
}
