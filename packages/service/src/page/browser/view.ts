import { ApiError } from './api.ts';

const BUSY_PAUSE = 400;
const IDLE_PAUSE = 3000;

export const UNAUTHORIZED = 'decant-unauthorized';

/** Draws into `root` until the signal fires. `parts` are those of the address after the section. */
export type View = (root: HTMLElement, parts: readonly string[], signal: AbortSignal) => void;

export function alertWith(message: string): void {
  const alert = document.getElementById('alert');
  if (alert && alert.textContent !== message) alert.textContent = message;
}

export function report(error: unknown): void {
  if (error instanceof ApiError && error.status === 401) dispatchEvent(new Event(UNAUTHORIZED));
  else alertWith(error instanceof Error ? error.message : String(error));
}

export function setTitle(title: string): void {
  document.title = `${title} · Decant`;
}

/**
 * Runs `refresh` until the signal fires, and sooner while it says that something is under way. Gives a function that
 * brings the next run forward.
 */
export function poll(signal: AbortSignal, refresh: () => Promise<boolean>): () => void {
  let isWanted = false;
  let wake = (): void => {};
  const hurry = (): void => {
    isWanted = true;
    wake();
  };
  const loop = async (): Promise<void> => {
    for (let hasFailed = false; !signal.aborted; ) {
      let isBusy = false;
      isWanted = false;
      try {
        isBusy = await refresh();
        if (hasFailed && !signal.aborted) alertWith('');
        hasFailed = false;
      } catch (error) {
        if (!signal.aborted) report(error);
        hasFailed = true;
      }
      if (isWanted) continue;
      await new Promise<void>((resolve) => {
        wake = resolve;
        if (!document.hidden) setTimeout(resolve, isBusy ? BUSY_PAUSE : IDLE_PAUSE);
      });
    }
  };
  document.addEventListener('visibilitychange', hurry, { signal });
  loop();
  return hurry;
}
