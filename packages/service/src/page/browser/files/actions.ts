import { DOWNLOAD_FORMATS } from '../../../resources/formats.ts';
import type { Resource } from '../../../resources/shapes.ts';
import { api, linkTo, pathOf, request } from '../api.ts';
import { type Child, h } from '../dom.ts';
import { button, counted, select } from '../widgets.ts';
import { inPageWords } from './wording.ts';

/** Long enough for the browser to have taken hold of the file. */
const KEEP_MILLISECONDS = 60_000;

/** It is fetched here, and not by a link, so that a failure is shown with its reason. */
async function download({ id, name }: Resource, format: string, badRows: 'fail' | 'skip'): Promise<void> {
  const file = await request(
    'blob',
    `${pathOf('resources', id, 'download')}?format=${format}&badRows=${badRows}`,
  ).catch((error: Error) => {
    error.message = inPageWords(error.message);
    throw error;
  });
  const href = URL.createObjectURL(file);
  h('a', { href, download: `${name.replace(/(\.\w+)?(\.gz)?$/i, '')}.${DOWNLOAD_FORMATS[format].extension}` }).click();
  setTimeout(() => URL.revokeObjectURL(href), KEEP_MILLISECONDS);
}

async function remove({ id, name }: Resource): Promise<void> {
  if (!confirm(`Delete ${name}?`)) return;
  await api(pathOf('resources', id), { method: 'DELETE' });
  location.replace(linkTo('files'));
}

/** Made once for a view, so that the choice outlasts a correction. */
export function formatChooser(): HTMLSelectElement {
  const choices = Object.entries(DOWNLOAD_FORMATS).map(([name, { label }]) => [name, label] as const);
  return select({ id: 'download-format', 'aria-label': 'Download as' }, choices, 'csv');
}

export function actions(resource: Resource, format: HTMLSelectElement): Child {
  const { badRowCount = 0 } = resource.outline ?? {};
  const label = badRowCount > 0 ? `Download without ${counted(badRowCount, 'bad row')}` : 'Download';
  const start = (): Promise<void> => download(resource, format.value, badRowCount > 0 ? 'skip' : 'fail');
  return h(
    'div',
    { class: 'row' },
    resource.state === 'ready' && [format, button({ id: 'download', class: 'primary' }, label, start)],
    button({ id: 'delete' }, 'Delete', () => remove(resource)),
  );
}
