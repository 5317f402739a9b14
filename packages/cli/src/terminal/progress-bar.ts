import { counted, type Progress } from '@decant/core';

const BAR_WIDTH = 24;
const REDRAW_MS = 100;
/** A job shorter than this shows no bar at all. */
const FIRST_DRAW_MS = 300;
const ERASE_LINE = '\r\x1b[K';

export class ProgressBar {
  readonly #terminal: NodeJS.WriteStream;
  #nextDraw = performance.now() + FIRST_DRAW_MS;
  #isShown = false;

  constructor(terminal: NodeJS.WriteStream) {
    this.#terminal = terminal;
  }

  readonly show = ({ phase, rows, fraction }: Progress): void => {
    const now = performance.now();
    if (now < this.#nextDraw && !(phase === 'committing' && this.#isShown)) return;
    this.#nextDraw = now + REDRAW_MS;
    const done = Math.min(1, fraction ?? 0);
    const bar = `${'█'.repeat(Math.round(done * BAR_WIDTH)).padEnd(BAR_WIDTH, '░')} ${Math.floor(done * 100)}%`;
    const text = [phase, fraction !== undefined && bar, counted(rows, 'row')].filter(Boolean).join('  ');
    this.#terminal.write(ERASE_LINE + text.slice(0, (this.#terminal.columns || 80) - 1));
    this.#isShown = true;
  };

  clear(): void {
    if (this.#isShown) this.#terminal.write(ERASE_LINE);
    this.#isShown = false;
  }
}
