export type { Context } from './graph/context.ts';
export type { ErrorPolicy, RowEvent } from './graph/faults.ts';
export { branch, type GraphStep, route, stages } from './graph/layout.ts';
export type { StepStats } from './graph/meter.ts';
export type { AnyRow } from './graph/operator.ts';
export { installedPath } from './installed-path.ts';
export { loadModule, provideModule } from './load-module.ts';
export { lockDatabase } from './lock-database.ts';
export { LOG_LEVELS, type LogEntry, type LogLevel, logLine } from './log.ts';
export { type ColumnDeclaration, type ColumnOptions, column, type RowOf } from './phases/column.ts';
export { diffPhases, type PhaseDiff, type PhaseDiffOptions } from './phases/diff-phases.ts';
export { type Phase, type PhaseOptions, phase } from './phases/phase.ts';
export {
  Pipeline,
  type PipelineOptions,
  type PipelineStep,
  pipeline,
  type RunOptions,
  type RunResult,
} from './pipeline.ts';
export { describeExit, eachLine, signalGroup, watchOver, withoutSecrets } from './sequence/child.ts';
export * from './shell/index.ts';
export * from './spec/index.ts';
export { mapTexts, Variables } from './spec/variables.ts';
export * from './steps/columns/index.ts';
export * from './steps/keyed/index.ts';
export * from './steps/outside/index.ts';
export * from './steps/rows/index.ts';
