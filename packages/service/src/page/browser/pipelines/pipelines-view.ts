import type { PipelineList, PipelineSummary } from '../../../runs/shapes.ts';
import { api, linkTo } from '../api.ts';
import { type Child, fill, h, onChange } from '../dom.ts';
import { poll, setTitle, type View } from '../view.ts';
import { badge, empty, isUnderWay, type TableColumn, table, time, toneOf } from '../widgets.ts';
import { graphPanel } from './graph.ts';
import { runButton } from './run-button.ts';

/** Those that neither have nor are a dependency are left out. */
function dependencies({ graph: { nodes, edges }, pipelines }: PipelineList): Child {
  const linked = new Set(edges.flatMap(({ from, to }) => [from, to]));
  const states = new Map(pipelines.map(({ id, state }) => [id, state]));
  const graph = { nodes: nodes.filter(({ id }) => linked.has(id)), edges };
  const drawing = graphPanel('Dependencies', graph, 'right', (id) => {
    const state = states.get(id) ?? '';
    return { tone: toneOf(state), detail: state, href: linkTo('pipelines', id) };
  });
  return drawing && [h('h2', {}, 'Dependencies'), drawing];
}

function listing(list: PipelineList, onRun: () => void): Child {
  if (list.pipelines.length === 0)
    return empty('There is no ', h('code', {}, 'pipeline-spec.yaml'), " in the server's folder.");
  const columns: TableColumn<PipelineSummary>[] = [
    [
      'Pipeline',
      'name',
      ({ id, title }) => [
        h('a', { id: `to-${id}`, href: linkTo('pipelines', id) }, id),
        title && h('small', {}, title),
      ],
    ],
    ['State', 'tight', ({ state }) => badge(state)],
    ['Last run', 'optional', ({ lastRun }) => time(lastRun?.startedAt ?? lastRun?.queuedAt)],
    ['Next run', 'optional', ({ nextRun }) => time(nextRun)],
    [`Schedule (${list.timeZone})`, 'optional soft', ({ schedule }) => h('code', {}, schedule)],
    [h('span', { class: 'unseen' }, 'Action'), 'tight number', (pipeline) => runButton(pipeline, '', onRun)],
  ];
  return [table('Pipelines', 'whole', columns, list.pipelines), dependencies(list)];
}

export const pipelinesView: View = (root, _parts, signal) => {
  setTitle('Pipelines');
  const draw = onChange((list: PipelineList) =>
    fill(root, h('h1', { class: 'unseen' }, 'Pipelines'), listing(list, hurry)),
  );
  const hurry = poll(signal, async () => {
    const list = await api<PipelineList>('pipelines');
    draw(list);
    return list.pipelines.some(({ state }) => isUnderWay(state));
  });
};
