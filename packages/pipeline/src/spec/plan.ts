// What a step of a spec comes to, once its parameters have been checked.

import type { z } from 'zod';
import type { Graph } from '../graph/graph.ts';
import type { StepScope } from '../graph/scope.ts';
import type { ShellStep } from '../shell/steps.ts';
import type { Package } from './package.ts';
import type { ShellFiles } from './shell-files.ts';

export interface Tally {
  /** The rows of all tables that have left the step. */
  rowsOut: number;
  /** Set for a step that runs outside the graph. */
  seconds?: number;
}

/** What a step has of the graph that it is added to. */
export interface PlanContext {
  readonly graph: Graph;
  readonly scope: StepScope;
  readonly name: string;
  /** That of the spec. */
  readonly folder: string;
  /** For child processes, beside this process's own. */
  readonly env: Readonly<Record<string, string>>;
  /** What the latest shell step left, if no checkpoint lies between. */
  readonly files?: ShellFiles;
  /** No step comes before it in the pipeline. */
  readonly isFirst: boolean;
  readonly tally: Tally;
}

export type Transform = (pack: Package, context: PlanContext) => Package | Promise<Package>;

export interface StreamPlan {
  readonly transform: Transform;
  /** The locations that decide its output. */
  readonly reads?: readonly string[];
  /** The user's code, which may read the environment, and fetches its rows from somewhere if it comes first. */
  readonly script?: string;
  /** The locations that it writes. */
  readonly writes?: readonly string[];
  /** It writes to the outside world. */
  readonly hasEffects?: boolean;
}

export type Plan = StreamPlan | ShellStep;

export interface BuiltInStep<Parameters = unknown> {
  readonly summary: string;
  readonly parameters: z.ZodType<Parameters>;
  /** Throws at a mistake that the shape of the parameters doesn't show. Relative paths start from `folder`. */
  plan(parameters: Parameters, folder: string): Plan;
}

export function builtIn<Parameters>(
  summary: string,
  parameters: z.ZodType<Parameters>,
  plan: (parameters: Parameters, folder: string) => Plan,
): BuiltInStep<Parameters> {
  return { summary, parameters, plan };
}
