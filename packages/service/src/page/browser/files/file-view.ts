import type { Corrections, Extraction, Resource } from '../../../resources/shapes.ts';
import { sizeText } from '../../../resources/size-text.ts';
import { api, linkTo, pathOf, request } from '../api.ts';
import { type Child, fill, h, onChange } from '../dom.ts';
import { poll, setTitle, type View } from '../view.ts';
import { badge, banner, counted, empty, facts, isUnderWay } from '../widgets.ts';
import { actions, formatChooser } from './actions.ts';
import { correctionsForm } from './corrections-form.ts';
import { noticesPanel } from './notices.ts';
import { fieldsTable, previewTable } from './tables.ts';
import { inPageWords } from './wording.ts';

const WAITING: Readonly<Record<string, string>> = {
  fetching: 'Fetching the file…',
  queued: 'Waiting for a worker…',
  extracting: 'Reading every row…',
};

function titleOf({ id, name, state, host, file, outline, ckan }: Resource): Child {
  const { rowCount, fieldCount, dataset, datasets = [] } = (state === 'ready' && outline) || {};
  const original = file && { href: `api/${pathOf('resources', id, 'original')}`, title: `SHA-256 ${file.hash}` };
  return h(
    'div',
    {},
    h('div', { class: 'row' }, h('h1', {}, name), badge(state), ckan && badge(ckan.state, `CKAN: ${ckan.state}`)),
    facts(
      datasets.length > 1 && dataset !== undefined && `${dataset} (one of ${datasets.length} datasets)`,
      rowCount !== undefined && counted(rowCount, 'row'),
      fieldCount !== undefined && counted(fieldCount, 'field'),
      host && `from ${host}`,
      original && h('a', original, `original, ${sizeText(file.size)}`),
    ),
  );
}

/** The address follows the tab, without a new view, so that nothing typed is lost. */
function tabs(id: string, panes: Readonly<Record<string, Child>>, current: { name: string }): Child {
  const pane = h('div', { class: 'stack' });
  const nav = h('nav', { class: 'tabs', 'aria-label': 'Views' });
  const show = (wanted: string): void => {
    const names = Object.keys(panes);
    current.name = names.includes(wanted) ? wanted : names[0];
    const links = names.map((name) => {
      const attributes = { id: `tab-${name}`, href: linkTo('files', id, name), 'aria-current': name === current.name };
      const link = h('a', attributes, name[0].toUpperCase() + name.slice(1));
      link.onclick = (event) => {
        event.preventDefault();
        history.replaceState(null, '', link.href);
        show(name);
      };
      return link;
    });
    fill(nav, links);
    fill(pane, panes[current.name]);
  };
  show(current.name);
  return [nav, pane];
}

export const fileView: View = (root, [id, tab = ''], signal) => {
  const path = pathOf('resources', id);
  const heading = h('div', { class: 'stack' });
  const body = h('div', { class: 'stack' });
  const status = h('p', { class: 'unseen', role: 'status' });
  const format = formatChooser();
  const currentTab = { name: tab };
  let drawnRevision: number | undefined;
  fill(root, heading, body, status);

  const drawHeading = onChange((resource: Resource) => {
    const { name, state, error, ckan } = resource;
    setTitle(name);
    status.textContent = WAITING[state] ?? `${name}: ${state}`;
    fill(
      heading,
      h('div', { class: 'heading' }, titleOf(resource), actions(resource, format)),
      [error, ckan?.error].map((each) => each && banner('bad', inPageWords(each.message))),
    );
  });

  async function correct(corrections: Corrections): Promise<void> {
    await api(`${path}/corrections`, { method: 'PUT', body: corrections });
    hurry();
  }

  async function bodyOf(resource: Resource): Promise<Child> {
    const { corrections } = resource;
    const types = new Map(Object.entries(corrections.types ?? {}));
    if (resource.state !== 'ready') return resource.file && correctionsForm(resource, undefined, types, correct);
    const [extraction, charts] = await Promise.all([
      api<Extraction>(`${path}/extraction`),
      request('document', `${path}/charts`),
    ]);
    const panes = {
      preview: previewTable(extraction),
      fields: fieldsTable(extraction, new Set(types.keys()), types),
      charts: [...charts.body.children],
    };
    const pin = (field: string, type: string): Promise<void> =>
      correct({ ...corrections, types: { ...corrections.types, [field]: type } });
    const settings = correctionsForm(resource, extraction, types, correct);
    return h(
      'div',
      { class: 'with-aside' },
      h('div', { class: 'stack' }, tabs(id, panes, currentTab)),
      h('aside', { class: 'stack' }, h('h2', {}, 'How it is read'), noticesPanel(extraction.notices, pin), settings),
    );
  }

  const hurry = poll(signal, async () => {
    const resource = await api<Resource>(path);
    const isBusy = isUnderWay(resource.state);
    if (!isBusy && resource.revision !== drawnRevision) {
      fill(body, await bodyOf(resource));
      drawnRevision = resource.revision;
    }
    // During a correction the last reading stays, dimmed, so that the page keeps its place.
    if (drawnRevision === undefined) fill(body, empty(WAITING[resource.state]));
    body.ariaBusy = String(isBusy);
    if (!signal.aborted) drawHeading(resource);
    return isBusy || (resource.state === 'ready' && resource.ckan?.state === 'pending');
  });
};
