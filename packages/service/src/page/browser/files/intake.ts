import type { Resource } from '../../../resources/shapes.ts';
import { sizeText } from '../../../resources/size-text.ts';
import { api, linkTo } from '../api.ts';
import { h } from '../dom.ts';
import { banner, button, form } from '../widgets.ts';

export interface Intake {
  readonly element: HTMLElement;
  setLimit(bytes: number): void;
}

/** The whole window takes a drop, since a miss would make the browser leave the page for the file. */
function listenForDrops(take: (files: File[]) => void, signal: AbortSignal): void {
  const mark = (isOver: boolean): void => void document.querySelector('main')?.classList.toggle('dragging', isOver);
  const onDrag = (event: DragEvent): void => {
    if (!event.dataTransfer?.types.includes('Files')) return;
    event.preventDefault();
    mark(event.type === 'dragover');
    if (event.type === 'drop') take([...event.dataTransfer.files]);
  };
  for (const type of ['dragover', 'dragleave', 'drop'] as const) addEventListener(type, onDrag, { signal });
}

/** Where files are dropped or chosen, and URLs pasted. A lone one is opened. */
export function intake(onAdded: () => void, signal: AbortSignal): Intake {
  let limit = Number.POSITIVE_INFINITY;
  const hint = h('p', { class: 'soft' });
  const uploads = h('div', { class: 'stack', role: 'status' });
  const open = ({ id }: Resource): void => {
    if (!signal.aborted) location.hash = linkTo('files', id);
  };

  async function upload(file: File, isAlone: boolean): Promise<void> {
    const bar = h('progress', { value: 0, 'aria-label': `Upload of ${file.name}` });
    const line = uploads.appendChild(h('p', { class: 'row' }, bar, file.name));
    try {
      if (file.size > limit) throw new Error(`It is larger than the limit of ${sizeText(limit)}.`);
      const onProgress = (fraction: number): void => bar.setAttribute('value', String(fraction));
      const path = `uploads?name=${encodeURIComponent(file.name.toWellFormed())}`;
      const resource = await api<Resource>(path, { method: 'POST', body: file, onProgress });
      line.remove();
      if (isAlone) open(resource);
      else onAdded();
    } catch (error) {
      line.replaceWith(banner('bad', `${file.name}: ${(error as Error).message}`));
    }
  }

  async function take(files: File[]): Promise<void> {
    for (const failure of uploads.querySelectorAll('.banner')) failure.remove();
    // One at a time, which leaves the browser connections for the list.
    for (const file of files) await upload(file, files.length === 1);
  }

  const picker = h('input', { type: 'file', multiple: true, hidden: true });
  picker.onchange = () => {
    take([...(picker.files ?? [])]);
    picker.value = '';
  };
  listenForDrops(take, signal);

  const url = h('input', { type: 'url', required: true, autocomplete: 'off', 'aria-label': 'URL' });
  url.placeholder = 'or paste a URL';
  const fetchUrl = async (): Promise<void> =>
    open(await api<Resource>('resources', { method: 'POST', body: { url: url.value } }));

  const zone = h(
    'section',
    { class: 'drop', 'aria-label': 'Add files' },
    h('div', {}, h('b', {}, 'Drop a file to see what is in it'), hint),
    button({ class: 'primary' }, 'Choose files', async () => picker.click()),
    picker,
    form({}, [url, h('button', {}, 'Fetch')], fetchUrl),
  );
  return {
    element: h('div', { class: 'stack' }, zone, uploads),
    setLimit(bytes) {
      limit = bytes;
      hint.textContent = `CSV, Excel, ODS, JSON, Parquet, YAML, HTML or a zipped Data Package, up to ${sizeText(bytes)}`;
    },
  };
}
