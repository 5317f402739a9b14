import type { LogEntry } from '@decant/pipeline';
import type { Route } from './http/route.ts';
import type { ServeOptions } from './options.ts';
import { pageFeature } from './page/feature.ts';
import type { Jobs } from './queue/jobs.ts';
import { resourceFeature } from './resources/feature.ts';
import { pipelinesFeature } from './runs/routes.ts';
import type { State } from './state/state.ts';

export interface ServiceContext {
  readonly options: ServeOptions;
  /** The spec folder, as an absolute path. */
  readonly folder: string;
  readonly state: State;
  readonly jobs: Jobs;
  /** Aborted when the server begins to stop. */
  readonly signal: AbortSignal;
  log(level: LogEntry['level'], message: string): void;
}

/** A part of the server. It migrates its tables, listens for its jobs, and gives its routes. */
export type Feature = (context: ServiceContext) => readonly Route[] | Promise<readonly Route[]>;

export const FEATURES: readonly Feature[] = [pipelinesFeature, resourceFeature, pageFeature];
