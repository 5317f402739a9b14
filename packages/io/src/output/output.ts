import type { ByteSink } from '@decant/core';

/** Where a format's bytes go, and how they are then published or dropped. */
export interface Output extends ByteSink {
  readonly isAbandoned?: boolean;
  prepare(): Promise<void>;
  commit(): Promise<void>;
  abort(): Promise<void>;
}
