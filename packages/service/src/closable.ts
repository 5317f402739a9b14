export interface Closable extends AsyncDisposable {
  /** Starts no more jobs, and lets those that run on this machine finish for up to `drainSeconds`. */
  close(): Promise<void>;
}

/** However often it is closed, the work is done once. */
export function closable(work: () => Promise<void>): Closable {
  let closing: Promise<void> | undefined;
  const close = (): Promise<void> => {
    closing ??= work();
    return closing;
  };
  return { close, [Symbol.asyncDispose]: close };
}
