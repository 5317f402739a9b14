import { randomInt } from 'node:crypto';
import { quote, RunError, type Stage, type Transaction, type WriteRequest } from '@decant/core';
import type { Change, Sheet, Spreadsheet } from '../spreadsheet.ts';
import { isAbandonedStaging, isStagingName, stagingName } from '../staging-name.ts';
import { type Landing, landingFor } from './landing.ts';
import { MOST_CELLS, tooManyCells } from './sheet-stage.ts';

const LONGEST_TITLE = 100;

/** A hidden sheet. Its id is chosen here, so that adding it can't succeed twice. */
interface Staging {
  readonly id: number;
  readonly landing: Landing;
}

function deletions(sheets: readonly Sheet[]): Change[] {
  return sheets.map(({ id }) => ({ deleteSheet: { sheetId: id } }));
}

/** Fills a hidden sheet for each dataset, and publishes them all in one request. */
export class SheetsTransaction implements Transaction {
  readonly #spreadsheet: Spreadsheet;
  readonly #landings: Landing[] = [];
  readonly #stagings: Staging[] = [];
  readonly #titles = new Set<string>();
  readonly #stop = new AbortController();
  #preparing: Promise<void> | undefined;

  constructor(spreadsheet: Spreadsheet) {
    this.#spreadsheet = spreadsheet;
  }

  async stage(request: WriteRequest): Promise<Stage> {
    const { mode, dataset = '' } = request;
    if (mode === 'upsert') {
      throw new RunError('UNSUPPORTED', "A sheet can't be upserted into.", { hint: 'Use --mode append or replace.' });
    }
    if (dataset === '' || dataset.length > LONGEST_TITLE || isStagingName(dataset)) {
      throw new RunError('INVALID_OPTION', `${quote(dataset)} can't be the name of a sheet.`, {
        hint: `A name has 1 to ${LONGEST_TITLE} characters.`,
      });
    }
    if (this.#titles.has(dataset.toLowerCase())) {
      throw new RunError('INVALID_OPTION', 'Two datasets would be written to this one sheet.', {
        hint: 'Google takes names that differ only in letter case for the same.',
      });
    }
    this.#titles.add(dataset.toLowerCase());
    const landing = await landingFor(this.#spreadsheet, request);
    this.#landings.push(landing);
    return landing.stage;
  }

  prepare(): Promise<void> {
    this.#preparing = this.#upload(this.#stop.signal);
    return this.#preparing;
  }

  async commit(): Promise<void> {
    if (this.#stagings.length === 0) return;
    const changes = await this.#changes();
    try {
      await this.#spreadsheet.change(changes, {
        isCommit: true,
        hasLanded: (sheets) => this.#unpublished(sheets).length === 0,
      });
    } catch (error) {
      if (error instanceof RunError && error.code === 'COMMIT_IN_DOUBT') throw error;
      // If the cause is a sheet that has just appeared or gone, this says so.
      await this.#changes();
      throw error;
    }
  }

  async abort(): Promise<void> {
    this.#stop.abort();
    await this.#preparing?.catch(() => {});
    for (const { stage } of this.#landings) stage.close();
    if (this.#stagings.length === 0) return;
    const left = this.#unpublished(await this.#spreadsheet.sheets());
    if (left.length > 0) await this.#spreadsheet.change(deletions(left));
  }

  #unpublished(sheets: readonly Sheet[]): Sheet[] {
    return sheets.filter(({ id, title }) => isStagingName(title) && this.#stagings.some((own) => own.id === id));
  }

  async #changes(): Promise<Change[]> {
    const sheets = await this.#spreadsheet.sheets();
    const changes: Change[] = [];
    for (const { id, landing } of this.#stagings) changes.push(...(await landing.changes(id, sheets)));
    return changes;
  }

  async #upload(signal: AbortSignal): Promise<void> {
    const sheets = await this.#spreadsheet.sheets(signal);
    const abandoned = sheets.filter(({ title, isHidden }) => isHidden && isAbandonedStaging(title));
    const grids = [
      ...sheets.filter((sheet) => !abandoned.includes(sheet)),
      ...this.#landings.map(({ stage }) => stage),
    ];
    const growth = this.#landings.reduce((cells, landing) => cells + landing.growth(), 0);
    if (grids.reduce((cells, grid) => cells + grid.rowCount * grid.columnCount, growth) > MOST_CELLS)
      throw tooManyCells();
    // Another run may be clearing them too.
    if (abandoned.length > 0) await this.#spreadsheet.change(deletions(abandoned), { signal }).catch(() => {});
    for (const landing of this.#landings) {
      if (landing.stage.rowCount > 0) await this.#fill(landing, signal);
      landing.stage.close();
    }
  }

  async #fill(landing: Landing, signal: AbortSignal): Promise<void> {
    const { rowCount, columnCount } = landing.stage;
    const id = randomInt(1, 2 ** 31);
    const properties = { sheetId: id, title: stagingName(id), hidden: true, gridProperties: { rowCount, columnCount } };
    this.#stagings.push({ id, landing });
    await this.#spreadsheet.change([{ addSheet: { properties } }], {
      signal,
      hasLanded: (sheets) => sheets.some(({ title }) => title === properties.title),
    });
    for (const changes of landing.stage.fill(id)) await this.#spreadsheet.change(changes, { signal });
  }
}
