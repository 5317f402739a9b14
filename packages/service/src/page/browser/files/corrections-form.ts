import type { Corrections, Extraction, Resource } from '../../../resources/shapes.ts';
import { type Child, h } from '../dom.ts';
import { button, form, labelled, select } from '../widgets.ts';
import { LABELS } from './wording.ts';

const FORMATS = ['csv', 'tsv', 'json', 'ndjson', 'xlsx', 'xls', 'ods', 'parquet', 'yaml', 'html', 'datapackage'];
const GRID_FORMATS = ['csv', 'tsv', 'xlsx', 'xls', 'ods', 'html'];
const BINARY_FORMATS = ['xlsx', 'xls', 'ods', 'parquet'];
const ENCODINGS = [
  ['utf-8', 'utf-16le', 'utf-16be', 'windows-1250', 'windows-1251', 'windows-1252', 'windows-1253', 'windows-1254'],
  ['iso-8859-2', 'iso-8859-15', 'koi8-r', 'macintosh', 'shift_jis', 'euc-jp', 'euc-kr', 'gbk', 'big5'],
].flat();
const DELIMITERS: Readonly<Record<string, string>> = {
  ',': 'comma',
  ';': 'semicolon',
  '\t': 'tab',
  '|': 'pipe',
  ' ': 'space',
  none: 'none',
};

export const FORM_ID = 'corrections';

export function guessed(value: string | undefined): string {
  return value ? `${value} (guessed)` : 'automatic';
}

function headerText(lines: readonly number[]): string {
  return lines.length === 0 ? 'none' : [...new Set([lines[0], lines.at(-1)])].join('-');
}

/** The input's pattern has checked the text. */
function headerOf(text: string): Corrections['header'] {
  if (text === '') return undefined;
  const [first, last = first] = text.split('-').map(Number);
  return text === 'none' ? false : [first, last];
}

/** The settings that fit the file. Each shows the guess that it would replace. `types` is edited among the fields. */
export function correctionsForm(
  { corrections, outline, error }: Resource,
  extraction: Extraction | undefined,
  types: Map<string, string>,
  submit: (corrections: Corrections) => Promise<void>,
): HTMLElement {
  const { format: found, dialect, headerLines } = extraction ?? {};
  const choice = (id: 'format' | 'encoding' | 'delimiter' | 'quote', choices: [string, string][], guess?: string) =>
    select({ id }, [['', guessed(corrections[id] ? undefined : guess)], ...choices], corrections[id]);
  const pairs = (values: readonly string[]): [string, string][] => values.map((value) => [value, value]);

  const { datasets = [] } = outline ?? {};
  const isListed = datasets.length > 1;
  // The arrays of a JSON document are not listed, but can be named.
  const hasDatasets = isListed || corrections.dataset !== undefined || error?.code === 'AMBIGUOUS_DATASET';
  const dataset = isListed
    ? select({ id: 'dataset' }, pairs(datasets), outline?.dataset ?? datasets[0])
    : h('input', { id: 'dataset', value: corrections.dataset });
  const format = choice('format', pairs(FORMATS), found);
  const encoding = choice('encoding', pairs(ENCODINGS), dialect?.encoding);
  const mark = dialect && (dialect.delimiter || 'none');
  const delimiter = choice('delimiter', Object.entries(DELIMITERS), mark && (DELIMITERS[mark] ?? mark));
  const quote = choice('quote', pairs(['"', "'", 'none']));
  const header = h('input', {
    id: 'header',
    pattern: String.raw`none|[1-9]\d*(-[1-9]\d*)?`,
    title: 'A line (3), a first and a last line (3-4), or none',
    placeholder: guessed(corrections.header === undefined && headerLines ? headerText(headerLines) : undefined),
    value: corrections.header !== undefined && headerText(corrections.header ? [corrections.header].flat() : []),
  });
  const range = h('input', { id: 'range', placeholder: '5:200 or B5:F200', value: corrections.range });
  const nulls = h('input', { id: 'nulls', placeholder: 'N/A, -999', value: corrections.nulls?.join(', ') });
  const pad = h('input', { id: 'pad', type: 'checkbox', checked: corrections.padShortRows });
  const expand = h('input', { id: 'expand', type: 'checkbox', checked: corrections.expand });

  const entered = (): Corrections => {
    const chosen = dataset.value || undefined;
    // What was said of one table doesn't hold for another.
    const common = { dataset: chosen, format: format.value || undefined, encoding: encoding.value || undefined };
    if (outline?.dataset !== undefined && chosen !== undefined && chosen !== outline.dataset) return common;
    return {
      ...corrections,
      ...common,
      delimiter: delimiter.value || undefined,
      quote: quote.value || undefined,
      header: headerOf(header.value),
      range: range.value.trim() || undefined,
      nulls:
        nulls.value === nulls.defaultValue
          ? corrections.nulls
          : (nulls.value.match(/[^,\s]([^,]*[^,\s])?/g) ?? undefined),
      padShortRows: pad.checked || undefined,
      expand: expand.checked || undefined,
      types: types.size > 0 ? Object.fromEntries(types) : undefined,
    };
  };

  const isGrid = !found || GRID_FORMATS.includes(found);
  const check = (box: HTMLElement, label: string): Child => h('label', { class: 'check' }, box, label);
  // After a failure there are no fields, and a type may be its cause.
  const typeSwitch = ([name, type]: [string, string]): Child => {
    const box = h('input', { type: 'checkbox', checked: true });
    box.onchange = () => (box.checked ? types.set(name, type) : types.delete(name));
    return check(box, `${name} as ${type}`);
  };
  const main = [
    hasDatasets && labelled('Dataset', dataset),
    labelled(LABELS.format, format),
    !BINARY_FORMATS.includes(found ?? '') && labelled(LABELS.encoding, encoding),
    (!found || dialect) && labelled(LABELS.delimiter, delimiter),
    isGrid && labelled(LABELS.header, header),
    !extraction && [...types].map(typeSwitch),
  ];
  const more = [
    isGrid && labelled(LABELS.range, range),
    (!found || dialect) && labelled(LABELS.quote, quote),
    labelled(LABELS.nulls, nulls),
    isGrid && check(pad, LABELS.padShortRows),
    check(expand, LABELS.expand),
  ];
  // The advice on bad rows names these settings.
  const isOpen = Boolean(
    outline?.badRowCount ||
      corrections.quote ||
      corrections.range ||
      corrections.nulls ||
      pad.checked ||
      expand.checked,
  );
  const content = [
    h('div', { class: 'controls' }, main),
    h('details', { open: isOpen }, h('summary', {}, 'More settings'), h('div', { class: 'controls' }, more)),
    h(
      'div',
      { class: 'row' },
      h('button', { id: 'read-again' }, 'Read again'),
      Object.keys(corrections).length > 0 && button({ id: 'reset' }, 'Reset', () => submit({})),
    ),
  ];
  return form({ id: FORM_ID, class: 'panel settings', 'aria-label': 'Corrections' }, content, () => submit(entered()));
}
