import type { PipelineSummary, Run } from '../../../runs/shapes.ts';
import { api, pathOf } from '../api.ts';
import { button, isUnderWay } from '../widgets.ts';

/** Run, or Cancel while it is under way. */
export function runButton({ id, state, lastRun }: PipelineSummary, kind: string, onDone: () => void): HTMLElement {
  const active = isUnderWay(state) ? lastRun : null;
  const label = active ? 'Cancel' : 'Run';
  const attributes = {
    id: `run-${id}`,
    class: active ? '' : kind,
    'aria-label': `${label} ${id}`,
    'aria-disabled': state === 'invalid',
  };
  return button(attributes, label, async () => {
    await api<Run>(active ? pathOf('runs', active.id, 'cancel') : pathOf('pipelines', id, 'runs'), { method: 'POST' });
    onDone();
  });
}
