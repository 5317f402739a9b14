import type { LogEntry } from '@decant/pipeline';
import type { ResourceOptions } from './resources/options.ts';

export interface WorkOptions {
  /** Where the `pipeline-spec.yaml` files are. The default is the current folder. */
  folder?: string;
  /** How many jobs of each kind run at once on this machine. */
  concurrency?: number;
  /** How long running jobs get to finish when it is closed. */
  drainSeconds?: number;
  /** Gets what the server or the worker has to say of itself. */
  onLog?: (entry: LogEntry) => void;
}

/** Where a worker gets its jobs, and what they may use. */
export interface WorkerOptions extends WorkOptions {
  /** `redis://…` or `env:NAME`. */
  redis: string;
  /** How long a worker may be silent before its jobs are taken to be lost. */
  leaseSeconds?: number;
  /** For parts of copies and audits: folders to read beside `folder`, and PostgreSQL URLs to connect to. */
  allow?: readonly string[];
}

/** Where the service listens and keeps its state, and its limits. */
export interface ServeOptions extends WorkOptions, ResourceOptions {
  /** The folder of the database and the stored files. The default is `.decant` in `folder`. */
  state?: string;
  /** Any address but loopback needs a token. */
  host?: string;
  /** 0 takes a free one. */
  port?: number;
  /** What clients must present. It is needed on any address but loopback. */
  token?: string;
  /** Host names that clients use, beside the server's own addresses. */
  allowHosts?: readonly string[];
  /** `redis://…` or `env:NAME`. With it, jobs run on workers. */
  redis?: string;
  /** How many jobs may wait or run. */
  maxQueue?: number;
  /** The time limit of each job. */
  jobSeconds?: number;
  /** How many runs of each pipeline are kept. */
  keepRuns?: number;
  /** The IANA zone of the schedules. The default is UTC. */
  timeZone?: string;
  /** The time that the schedules go by, in milliseconds. The default is `Date.now`. */
  clock?: () => number;
}
