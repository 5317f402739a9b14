import { type Child, h } from './dom.ts';
import { alertWith, report } from './view.ts';

const TONES: Readonly<Record<string, string>> = {
  ready: 'good',
  succeeded: 'good',
  written: 'good',
  failed: 'bad',
  invalid: 'bad',
  interrupted: 'warn',
  fetching: 'busy',
  queued: 'busy',
  extracting: 'busy',
  running: 'busy',
};

export function toneOf(state: string): string {
  return TONES[state] ?? 'soft';
}

export function isUnderWay(state: string | undefined): boolean {
  return state !== undefined && toneOf(state) === 'busy';
}

export function badge(state: string, text = state): HTMLElement {
  return h('span', { class: `badge ${toneOf(state)}` }, text);
}

export function grouped(count: number | undefined): string {
  return count?.toLocaleString('en') ?? '';
}

export function counted(count: number, noun: string): string {
  return `${grouped(count)} ${noun}${count === 1 ? '' : 's'}`;
}

const DAY_AND_TIME: Intl.DateTimeFormatOptions = { dateStyle: 'medium', timeStyle: 'short' };

/** In the reader's time zone. */
export function time(iso: string | null | undefined, style = DAY_AND_TIME): Child {
  return iso && h('time', { datetime: iso, title: iso }, new Date(iso).toLocaleString(undefined, style));
}

/** Short facts on one line. */
export function facts(...all: Child[]): HTMLElement {
  const present = all.filter(Boolean);
  return h(
    'p',
    { class: 'soft' },
    present.map((fact, index) => [index > 0 && ' · ', fact]),
  );
}

export function banner(tone: string, message: Child): HTMLElement {
  return h('p', { class: `banner ${tone}` }, message);
}

export function empty(...message: Child[]): HTMLElement {
  return h('p', { class: 'panel empty' }, message);
}

/** A box that may scroll, and so can be reached by keyboard. */
export function panel(label: string, kind: string, content: Child): HTMLElement {
  return h('div', { class: `panel ${kind}`, role: 'region', 'aria-label': label, tabindex: 0 }, content);
}

export type TableColumn<T> = readonly [heading: Child, kind: string, cell: (item: T, index: number) => Child];

export function table<T>(label: string, kind: string, columns: readonly TableColumn<T>[], items: readonly T[]): Child {
  const head = columns.map(([heading, style]) => h('th', { class: style, scope: 'col' }, heading));
  const rows = items.map((item, index) =>
    h(
      'tr',
      {},
      columns.map(([, style, cell]) => h('td', { class: style }, cell(item, index))),
    ),
  );
  return panel(label, kind, h('table', {}, h('thead', {}, h('tr', {}, head)), h('tbody', {}, rows)));
}

/** Runs what a control does, once at a time, and shows its failure. `disabled` would take the focus away. */
async function act(control: HTMLElement, action: () => Promise<void>): Promise<void> {
  if (control.ariaDisabled === 'true') return;
  control.ariaDisabled = 'true';
  alertWith('');
  await action().catch(report);
  control.ariaDisabled = null;
}

export function button(attributes: Parameters<typeof h>[1], label: string, action: () => Promise<void>): HTMLElement {
  const element = h('button', { type: 'button', ...attributes }, label);
  element.onclick = () => act(element, action);
  return element;
}

export function form(attributes: Parameters<typeof h>[1], children: Child, submit: () => Promise<void>): HTMLElement {
  const element = h('form', attributes, children);
  element.onsubmit = (event) => {
    event.preventDefault();
    act(event.submitter ?? element, submit);
  };
  return element;
}

export function labelled(label: string, control: HTMLElement): HTMLElement {
  return h('div', { class: 'control' }, h('label', { for: control.id }, label), control);
}

export function select(
  attributes: Parameters<typeof h>[1],
  choices: readonly (readonly [value: string, label: string])[],
  chosen = '',
): HTMLSelectElement {
  // The API takes more than the page offers.
  const all = choices.some(([value]) => value === chosen) ? choices : [...choices, [chosen, chosen]];
  return h(
    'select',
    attributes,
    all.map(([value, label]) => h('option', { value, selected: value === chosen }, label)),
  );
}

export function noticeList(items: readonly Child[]): Child {
  return items.length > 0 && panel('Notices', 'notices', h('ul', {}, items));
}
