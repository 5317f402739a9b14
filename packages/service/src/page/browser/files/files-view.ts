import type { Resource, ResourceList } from '../../../resources/shapes.ts';
import { sizeText } from '../../../resources/size-text.ts';
import { api, linkTo } from '../api.ts';
import { type Child, fill, h, onChange } from '../dom.ts';
import { poll, setTitle, type View } from '../view.ts';
import { badge, grouped, isUnderWay, type TableColumn, table, time } from '../widgets.ts';
import { intake } from './intake.ts';

const COLUMNS: readonly TableColumn<Resource>[] = [
  [
    'Name',
    'name',
    ({ id, name, error }) => [h('a', { id, href: linkTo('files', id) }, name), error && h('small', {}, error.reason)],
  ],
  ['State', 'tight', ({ state }) => badge(state)],
  ['Format', 'optional', ({ outline }) => outline?.format],
  ['Rows', 'number', ({ outline }) => grouped(outline?.rowCount)],
  ['Fields', 'number optional', ({ outline }) => grouped(outline?.fieldCount)],
  ['Size', 'number optional', ({ file }) => file && sizeText(file.size)],
  ['Added', 'number optional soft', ({ createdAt }) => time(createdAt)],
];

function listing({ resources, counts, next }: ResourceList, isFirstPage: boolean): Child {
  const tally = Object.entries(counts).map(([state, count]) => badge(state, `${grouped(count)} ${state}`));
  const pages = [
    !isFirstPage && h('a', { class: 'button', href: linkTo('files') }, 'Latest'),
    next !== null && h('a', { class: 'button', id: 'older', href: linkTo('files', '', String(next)) }, 'Older'),
  ];
  return [
    h('div', { class: 'row' }, tally),
    resources.length > 0 && table('Files', 'whole', COLUMNS, resources),
    h('div', { class: 'row' }, pages),
  ];
}

export const filesView: View = (root, [, before], signal) => {
  setTitle('Files');
  const list = h('div', { class: 'stack' });
  const { element, setLimit } = intake(() => hurry(), signal);
  const draw = onChange((page: ResourceList) => {
    setLimit(page.maxFileBytes);
    fill(list, listing(page, !before));
  });
  fill(root, h('h1', { class: 'unseen' }, 'Files'), element, list);
  const hurry = poll(signal, async () => {
    const page = await api<ResourceList>(before ? `resources?before=${Number(before)}` : 'resources');
    draw(page);
    return Object.keys(page.counts).some(isUnderWay);
  });
};
