import { h } from './dom.ts';
import { fileView } from './files/file-view.ts';
import { filesView } from './files/files-view.ts';
import { pipelineView } from './pipelines/pipeline-view.ts';
import { pipelinesView } from './pipelines/pipelines-view.ts';
import { signIn } from './sign-in.ts';
import { alertWith, report, UNAUTHORIZED } from './view.ts';

let shown = new AbortController();

/** Each view gets a new root, so a late answer to an old view draws where nobody sees it. */
function freshRoot(): HTMLElement {
  shown.abort();
  shown = new AbortController();
  alertWith('');
  const root = h('main', { tabindex: -1 });
  document.querySelector('main')?.replaceWith(root);
  return root;
}

function navigate(): HTMLElement {
  const root = freshRoot();
  const [section, ...parts] = location.hash.slice('#/'.length).split('/');
  const isPipelines = section === 'pipelines';
  for (const link of document.querySelectorAll<HTMLAnchorElement>('.masthead a'))
    link.ariaCurrent = (link.hash === '#/pipelines') === isPipelines ? 'page' : null;
  const [many, one] = isPipelines ? [pipelinesView, pipelineView] : [filesView, fileView];
  try {
    (parts[0] ? one : many)(root, parts.map(decodeURIComponent), shown.signal);
  } catch (error) {
    report(error);
  }
  return root;
}

addEventListener('hashchange', () => {
  navigate().focus({ preventScroll: true });
  scrollTo(0, 0);
});
addEventListener(UNAUTHORIZED, () => signIn(freshRoot(), navigate));
navigate();
