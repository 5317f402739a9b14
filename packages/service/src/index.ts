export type { ServeOptions, WorkerOptions, WorkOptions } from './options.ts';
export { hostJobs } from './queue/host.ts';
export type { ResourceOptions } from './resources/options.ts';
export type { Corrections, Extraction, Resource, ResourceList } from './resources/shapes.ts';
export type { LogPage, PipelineDetail, PipelineList, Run } from './runs/shapes.ts';
export { type Service, serve } from './serve.ts';
export { startWorker, type Worker } from './worker.ts';
