import type { Graph, Run } from '../../../runs/shapes.ts';
import { linkTo } from '../api.ts';
import { type Child, h } from '../dom.ts';
import { badge, counted, grouped, type TableColumn, table, time } from '../widgets.ts';
import { graphPanel } from './graph.ts';

type Step = Run['steps'][number];

function secondsText(seconds: number): string {
  if (seconds < 60) return `${seconds.toFixed(seconds < 10 ? 2 : 0)} s`;
  return `${Math.floor(seconds / 60)} min ${Math.floor(seconds % 60)} s`;
}

export function durationOf({ startedAt, endedAt }: Run): string | null {
  return startedAt && endedAt && secondsText((Date.parse(endedAt) - Date.parse(startedAt)) / 1000);
}

function flagged(count: number, tone: string): Child {
  return h('span', { class: count > 0 ? tone : 'soft' }, grouped(count));
}

const STEP_COLUMNS: readonly TableColumn<Step>[] = [
  ['Step', 'name', ({ name, isReused }) => [name, isReused && h('small', {}, 'from a checkpoint')]],
  ['Rows in', 'number', ({ rowsIn }) => grouped(rowsIn)],
  ['Rows out', 'number', ({ rowsOut }) => grouped(rowsOut)],
  ['Dropped', 'number optional', ({ dropped }) => flagged(dropped, '')],
  ['Warnings', 'number optional', ({ warnings }) => flagged(warnings, 'warn')],
  ['Errors', 'number optional', ({ errors }) => flagged(errors, 'bad')],
  ['Time', 'number', ({ seconds }) => secondsText(seconds)],
];

export function stepsTable({ steps, error }: Run): Child {
  const caveat =
    error && h('p', { class: 'soft' }, 'These rows had passed when it stopped. That does not mean they were saved.');
  return steps.length > 0 && [table('Steps', '', STEP_COLUMNS, steps), caveat];
}

export function stepsGraph(graph: Graph, run: Run | null): Child {
  const steps = new Map(run?.steps.map((step) => [step.name, step]));
  return graphPanel('Graph', graph, 'down', (id) => {
    const step = steps.get(id);
    if (run?.error?.where.step === id) return { tone: 'bad', detail: 'failed' };
    if (!step) return { tone: 'soft' };
    if (run?.error) return { tone: 'soft', detail: counted(step.rowsOut, 'row') };
    const rows = step.rowsIn + step.rowsOut > 0 ? counted(step.rowsOut, 'row') : 'done';
    return { tone: 'good', detail: step.isReused ? 'from a checkpoint' : rows };
  });
}

export function historyTable(runs: readonly Run[], shown: string | undefined): Child {
  const link = ({ id, pipeline, queuedAt }: Run): Child =>
    h('a', { id, href: linkTo('pipelines', pipeline, id), 'aria-current': id === shown }, time(queuedAt));
  const columns: TableColumn<Run>[] = [
    ['Queued', '', link],
    ['State', '', ({ state }) => badge(state)],
    ['Started by', 'optional', ({ trigger }) => trigger],
    ['Time', 'number', durationOf],
  ];
  return runs.length > 0 && [h('h2', {}, 'History'), table('History', '', columns, runs)];
}
