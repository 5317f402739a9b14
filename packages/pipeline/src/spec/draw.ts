import { Flowchart } from '../graph/mermaid.ts';
import { isShellStep } from '../shell/steps.ts';
import { Catalog } from './catalog.ts';
import type { RunPipelinesOptions } from './index.ts';
import { refuseMistakes } from './mistake.ts';

export async function draw(id: string, { folder = '.', variables }: RunPipelinesOptions): Promise<string> {
  const [pipeline] = (await Catalog.of(folder, variables)).named(id);
  refuseMistakes([pipeline]);
  const chart = new Flowchart();
  for (const { name, plan } of pipeline.steps) {
    if (isShellStep(plan)) chart.addCommand(name);
    else chart.addStep(name);
  }
  return chart.toString();
}
