import {
  alreadyExists,
  Batch,
  type Catalog,
  decodeBatch,
  type Editor,
  encodeBatch,
  type Field,
  type Format,
  RunError,
  Spool,
  type Stage,
  type Transaction,
  type WriteRequest,
} from '@decant/core';
import type { Input } from '../input/input.ts';
import { rethrowAsChanged } from '../output/changed-meanwhile.ts';
import { refuseUpsert } from '../output/format-transaction.ts';
import { openOutput } from '../output/open-output.ts';
import type { Output } from '../output/output.ts';
import { editorOf, nameIn, openCatalog } from '../store-format.ts';
import type { Place } from './place.ts';

/** The rows of one dataset, kept in case they have to be written again. */
interface Written {
  readonly request: WriteRequest;
  readonly fields: readonly Field[];
  readonly batches: Spool;
}

/**
 * One new version of a file, with every dataset that is written to it together. If another writer commits first, the
 * work is done again on top of its version, so that neither loses a dataset.
 */
export class Edit implements Transaction {
  readonly #place: Place;
  readonly #format: Format;
  readonly #written: Written[] = [];
  #basis: Input | undefined;
  #output: Output | undefined;
  #editor: Editor | undefined;
  #catalog: Catalog | undefined;
  #isAborted = false;

  constructor(place: Place, format: Format) {
    this.#place = place;
    this.#format = format;
  }

  async editor(): Promise<Editor> {
    if (this.#editor) return this.#editor;
    this.#basis = await this.#place.input();
    const { output, existing } = await openOutput(this.#place, { mode: 'append', format: this.#format.name });
    this.#output = output;
    if (this.#isAborted) {
      await output.abort();
      throw new RunError('ABORTED', 'The writing was stopped.');
    }
    this.#catalog = existing && (await openCatalog(this.#format, existing));
    this.#editor = await editorOf(this.#format, output, existing);
    return this.#editor;
  }

  async stage(request: WriteRequest): Promise<Stage> {
    refuseUpsert(request);
    const stage = await this.#stage(request);
    const batches = new Spool();
    this.#written.push({ request, fields: stage.fields, batches });
    return {
      fields: stage.fields,
      check: stage.check?.bind(stage),
      write(batch) {
        const { names, columns, positions, origin } = batch;
        batches.add(encodeBatch({ names, columns, positions, origin }));
        return stage.write(batch);
      },
    };
  }

  async prepare(): Promise<void> {
    if (this.#written.length > 0 && this.#basis !== (await this.#place.input())) await this.#writeAgain();
    await this.#editor?.finish();
    await this.#closeEditor();
    this.#forgetRows();
    await this.#output?.prepare().catch(rethrowAsChanged);
  }

  async commit(): Promise<void> {
    await this.#output?.commit().catch(rethrowAsChanged);
  }

  async abort(): Promise<void> {
    this.#isAborted = true;
    this.#forgetRows();
    await this.#discard();
  }

  async #stage(request: WriteRequest): Promise<Stage> {
    const editor = await this.editor();
    const known = nameIn(this.#catalog, request.dataset);
    if (known !== undefined && request.mode === 'create') throw alreadyExists();
    return editor.stage({ ...request, dataset: known ?? request.dataset ?? '' });
  }

  async #writeAgain(): Promise<void> {
    await this.#discard();
    for (const { request, fields, batches } of this.#written) {
      const stage = await this.#stage(request);
      if (JSON.stringify(stage.fields) !== JSON.stringify(fields)) throw fieldsChanged();
      const next = batches.reader();
      for (let bytes = next(); bytes; bytes = next()) {
        const batch = new Batch(stage.fields, decodeBatch(bytes));
        if (stage.check?.(batch).length) throw fieldsChanged();
        await stage.write(batch);
      }
    }
  }

  #forgetRows(): void {
    for (const { batches } of this.#written) batches.close();
  }

  async #discard(): Promise<void> {
    await this.#output?.abort();
    await this.#closeEditor();
  }

  async #closeEditor(): Promise<void> {
    const editor = this.#editor;
    this.#editor = undefined;
    await editor?.close?.();
  }
}

function fieldsChanged(): RunError {
  return new RunError('CHANGED_MEANWHILE', 'Something else changed its fields meanwhile, so nothing was written.', {
    hint: 'Run again.',
  });
}
