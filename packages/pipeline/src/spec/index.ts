// The rest of this folder loads on first use, with the libraries that it needs.
import type { ErrorPolicy } from '../graph/faults.ts';
import type { LogOptions } from '../log.ts';
import type { Mistake } from './mistake.ts';
import type { PipelineOutcome } from './run-pipeline.ts';

export { describeMistake, InvalidSpecError, type Mistake } from './mistake.ts';
export type { SpecStepStats } from './run-pipeline.ts';

/** How to read spec files. */
export interface FindPipelinesOptions {
  /** For `${NAME}`, and for the environment of executors and commands. They win over this process's environment. */
  variables?: Readonly<Record<string, string>>;
}

/** A pipeline in a spec file. */
export interface FoundPipeline {
  /** `./folder/name`. For a file that can't be read at all, the file's path. */
  readonly id: string;
  readonly file: string;
  readonly line: number;
  readonly title?: string;
  readonly description?: string;
  /** A cron line, in the time zone of the service that runs it. */
  readonly schedule?: string;
  /** The ids of the pipelines that run before it. */
  readonly dependencies: readonly string[];
  /** The names of its steps. */
  readonly steps: readonly string[];
  /** With any of these, it can't run. */
  readonly mistakes: readonly Mistake[];
}

/** How to run the pipelines of spec files. */
export interface RunPipelinesOptions extends FindPipelinesOptions, Omit<LogOptions, 'conceal'> {
  /** Where the ids start from. The default is the current folder. */
  folder?: string;
  /** False runs only the pipelines that are named. */
  dependencies?: boolean;
  /** Steps whose input is not a file run afresh, whatever their checkpoints. */
  scheduled?: boolean;
  /** No checkpoint is reused. */
  force?: boolean;
  /** What becomes of a row that fails. The default is `stop`. */
  onError?: ErrorPolicy;
  /** Logs the rows that leave each step: all of them, or so many. */
  printData?: boolean | number;
  /** Logs each SQL statement, without its values. */
  printSql?: boolean;
  /** Stops every step, and aborts every target that is not yet committed. */
  signal?: AbortSignal;
  /** Called just before steps on rows commit their targets. If it rejects, none commits. */
  onPrepared?: () => Promise<void>;
  /** Called when a pipeline fails or is stopped, with how far its steps on rows had come. */
  onFailed?: (steps: PipelineOutcome['steps']) => void;
  /** Called after each pipeline that succeeds. */
  onFinished?: (result: PipelineResult) => void;
}

/** What a spec file's pipeline did. */
export interface PipelineResult extends PipelineOutcome {
  readonly id: string;
  readonly seconds: number;
}

/** The pipelines of every `pipeline-spec.yaml` in a folder and below it, valid or not. It runs none of their code. */
export async function findPipelines(folder = '.', options: FindPipelinesOptions = {}): Promise<FoundPipeline[]> {
  const { Catalog } = await import('./catalog.ts');
  const catalog = await Catalog.of(folder, options.variables);
  return catalog.pipelines.map((pipeline) => {
    const { id, file, line, title, description, schedule, steps, mistakes } = pipeline;
    const dependencies = catalog.dependenciesOf(pipeline).map((dependency) => dependency.id);
    return {
      id,
      file,
      line,
      title,
      description,
      schedule,
      dependencies,
      steps: steps.map(({ name }) => name),
      mistakes,
    };
  });
}

/** The steps of one pipeline, as a flowchart in Mermaid's language. */
export async function pipelineToMermaid(
  id: string,
  options: Pick<RunPipelinesOptions, 'folder' | 'variables'> = {},
): Promise<string> {
  return (await import('./draw.ts')).draw(id, options);
}

/**
 * Runs pipelines one after another, each after its dependencies. If any of them has a mistake, none runs. After a
 * failure, those that don't depend on it still run, and then the first error is thrown.
 */
export async function runPipelines(
  ids: 'all' | (string & {}) | readonly string[],
  options: RunPipelinesOptions = {},
): Promise<PipelineResult[]> {
  return (await import('./run-pipelines.ts')).runAll(ids, options);
}
