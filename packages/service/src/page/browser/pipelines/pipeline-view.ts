import type { PipelineDetail, Run } from '../../../runs/shapes.ts';
import { api, linkTo, pathOf } from '../api.ts';
import { type Child, fill, h, onChange } from '../dom.ts';
import { poll, setTitle, type View } from '../view.ts';
import { badge, banner, empty, facts, isUnderWay, noticeList, time } from '../widgets.ts';
import { runButton } from './run-button.ts';
import { RunLog } from './run-log.ts';
import { durationOf, historyTable, stepsGraph, stepsTable } from './run-tables.ts';

function headingOf(pipeline: PipelineDetail, onRun: () => void): Child {
  const { id, title, description, state, schedule, nextRun, dependencies, mistakes } = pipeline;
  const links = dependencies.map((other, index) => [
    index > 0 && ', ',
    h('a', { href: linkTo('pipelines', other) }, other),
  ]);
  const about = facts(
    title && id,
    schedule && h('code', {}, schedule),
    nextRun && ['next run ', time(nextRun)],
    links.length > 0 && ['after ', links],
  );
  const name = h('div', { class: 'row' }, h('h1', {}, title ?? id), h('span', { role: 'status' }, badge(state)));
  return [
    h('div', { class: 'heading' }, h('div', {}, name, about), runButton(pipeline, 'primary', onRun)),
    h('p', {}, description),
    mistakes.map(({ file, line, message }) => banner('bad', `${file}:${line}: ${message}`)),
  ];
}

function outcomeOf(run: Run | null): Child {
  if (!run) return empty('It has not run yet.');
  const { state, trigger, queuedAt, startedAt, error, notices } = run;
  return [
    h('div', { class: 'row' }, badge(state), facts(time(startedAt ?? queuedAt), trigger, durationOf(run))),
    error && banner(state === 'failed' ? 'bad' : 'warn', error.message),
    stepsTable(run),
    noticeList(notices.map(({ message }) => h('li', {}, message))),
  ];
}

/** Shows the run that the address names, or else the latest. */
export const pipelineView: View = (root, [id, runId], signal) => {
  setTitle(id);
  const path = pathOf('pipelines', id);
  const [heading, graph, outcome, logged, history] = Array.from({ length: 5 }, () => h('div', { class: 'stack' }));
  fill(root, heading, h('div', { class: 'columns' }, graph, h('div', { class: 'stack' }, outcome, logged, history)));

  const onRun = (): void => (runId ? location.assign(linkTo('pipelines', id)) : hurry());
  const drawHeading = onChange((pipeline: PipelineDetail) => fill(heading, headingOf(pipeline, onRun)));
  const drawGraph = onChange((data: Parameters<typeof stepsGraph>) => fill(graph, stepsGraph(...data)));
  const drawOutcome = onChange((run: Run | null) => fill(outcome, outcomeOf(run)));
  const drawHistory = onChange((data: Parameters<typeof historyTable>) => fill(history, historyTable(...data)));
  let log: RunLog | undefined;

  const hurry = poll(signal, async () => {
    const [pipeline, { runs }] = await Promise.all([api<PipelineDetail>(path), api<{ runs: Run[] }>(`${path}/runs`)]);
    const run = runId ? await api<Run>(pathOf('runs', runId)) : pipeline.lastRun;
    drawHeading(pipeline);
    drawGraph([pipeline.graph, run]);
    drawOutcome(run);
    drawHistory([runs, run?.id]);
    if (run && run.id !== log?.run) {
      log = new RunLog(run.id);
      fill(logged, h('h2', {}, 'Log'), log.element);
    }
    return (await log?.extend()) || isUnderWay(pipeline.state);
  });
};
