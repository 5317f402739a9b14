import {
  type ByteSink,
  type ByteSource,
  type Editor,
  noSuchDataset,
  quote,
  RunError,
  type Stage,
  type WriteRequest,
} from '@decant/core';
import { damaged } from '../refusals.ts';
import { sheetNamed } from '../sheet/sheet-table.ts';
import type { Relationship } from '../xlsx/package.ts';
import { openWorkbook, type Workbook, type Worksheet } from '../xlsx/workbook.ts';
import type { Element } from '../xml/element.ts';
import { unescapeXml } from '../xml/escapes.ts';
import { PackageEdit, required } from './package-edit.ts';
import { mentions, References } from './references.ts';
import { newFrame, readFrame } from './sheet-frame.ts';
import { existingTable, SheetStage } from './sheet-stage.ts';
import { Styles } from './styles.ts';
import { addTab, ensureView, markWritten, recalculateOnLoad, removeTab } from './tabs.ts';

type SheetRequest = WriteRequest & { readonly dataset: string };

/** A sheet that is being written, with the id and the path of its part. */
interface Staged {
  readonly id: string;
  readonly path: string;
  readonly stage: SheetStage;
}

/** What is bound to a sheet's cells, so that Excel would find the file damaged if they changed under it. */
const BOUND_PARTS: Readonly<Record<string, string>> = {
  table: 'an Excel table',
  pivotTable: 'a pivot table',
  queryTable: 'a query',
};

function cannotKeep(what: string): RunError {
  return new RunError('UNSUPPORTED', `It can't be changed without breaking ${what}.`, {
    hint: 'Write to a new sheet, or a new file.',
  });
}

/**
 * A new file starts as exceljs's empty workbook. The sheets are not left to it: it drops control characters, and it
 * loses the charts of any workbook that it opens.
 */
async function emptyWorkbook(): Promise<Workbook> {
  const { default: exceljs } = await import('exceljs');
  const workbook = new exceljs.Workbook();
  workbook.creator = workbook.lastModifiedBy = 'Decant';
  const bytes = Buffer.from(await workbook.xlsx.writeBuffer());
  return openWorkbook({
    size: bytes.length,
    async *chunks(start, end) {
      yield bytes.subarray(start, end);
    },
  });
}

class WorkbookEditor implements Editor {
  readonly #output: ByteSink;
  readonly #workbook: Workbook;
  readonly #edit: PackageEdit;
  readonly #root: Element;
  readonly #references: References;
  readonly #stages = new Map<string, Staged>();

  constructor(output: ByteSink, workbook: Workbook, edit: PackageEdit, root: Element) {
    this.#output = output;
    this.#workbook = workbook;
    this.#edit = edit;
    this.#root = root;
    this.#references = new References(workbook);
  }

  async stage(request: SheetRequest): Promise<Pick<Stage, 'fields' | 'check' | 'write'>> {
    const sheet = sheetNamed(this.#workbook.sheets, request.dataset);
    const staged = sheet ? await this.#stageInto(sheet, request) : this.#stageNew(request);
    if (this.#stages.has(staged.path))
      throw new RunError('INVALID_OPTION', 'Two datasets would be written to this one sheet.');
    this.#stages.set(staged.path, staged);
    ensureView(this.#root);
    return staged.stage.rows;
  }

  async remove(dataset: string): Promise<void> {
    const sheet = sheetNamed(this.#workbook.sheets, dataset);
    if (!sheet)
      throw noSuchDataset(
        undefined,
        this.#workbook.sheets.map(({ name }) => name),
        dataset,
      );
    const link = await this.#release(sheet);
    removeTab(this.#root, link.id);
    const names = unescapeXml(String(this.#root.child('definedNames') ?? ''));
    if (mentions(names, sheet.tab) || (await this.#references.reach(sheet))) {
      throw new RunError('UNSUPPORTED', "It can't be removed, because a formula, a name or a chart refers to it.");
    }
    this.#edit.remove(link);
  }

  async finish(): Promise<void> {
    const styles = new Styles(await this.#openStyles());
    for (const { id, path, stage } of this.#stages.values()) {
      this.#edit.replace(path, stage.encode(styles));
      markWritten(this.#root, id, stage.lastCell);
    }
    await this.#edit.writeTo(this.#output);
  }

  async close(): Promise<void> {
    for (const { stage } of this.#stages.values()) stage.rows.close();
  }

  #stageNew(request: SheetRequest): Staged {
    const root = this.#root;
    const namespace = root.get(root.prefix ? `xmlns:${root.prefix.slice(0, -1)}` : 'xmlns') ?? '';
    const stage = new SheetStage(request, newFrame(namespace), undefined, this.#workbook.epoch);
    const { id, path } = this.#edit.add('worksheet', 'worksheets/sheet');
    const tab = addTab(root, request.dataset, id, this.#edit.linkNamespace);
    if (tab !== request.dataset) {
      request.notify({
        code: 'SHEET_RENAMED',
        message: `Excel doesn't allow the name ${quote(request.dataset)}, so it shows the sheet as ${quote(tab)}.`,
      });
    }
    return { id, path, stage };
  }

  async #stageInto(sheet: Worksheet, request: SheetRequest): Promise<Staged> {
    const { id, path } = await this.#release(sheet);
    const table = request.mode === 'append' ? await existingTable(sheet, request) : undefined;
    const frame = await readFrame(required(this.#workbook.parts, path), table?.lastRow ?? 0);
    if (await this.#references.reach(sheet)) {
      const message = `Formulas and charts that refer to ${quote(sheet.tab)} keep their old results until a spreadsheet program recalculates them.`;
      request.notify({ code: 'FORMULAS_STALE', message });
    }
    return { id, path, stage: new SheetStage(request, frame, table, this.#workbook.epoch) };
  }

  /** Readies the rest of the workbook for a change to a sheet's cells. */
  async #release({ link, name }: Worksheet): Promise<Relationship> {
    if (!link) throw damaged(`the sheet ${quote(name)} is missing`);
    const bound = (await this.#workbook.parts.relationshipsOf(link.path)).find(({ kind }) =>
      Object.hasOwn(BOUND_PARTS, kind),
    );
    if (bound) throw cannotKeep(`${BOUND_PARTS[bound.kind]} on the sheet`);
    // This lists the cells that have formulas. Excel makes it again.
    const chain = this.#linkTo('calcChain');
    if (chain) this.#edit.remove(chain);
    recalculateOnLoad(this.#root);
    return link;
  }

  async #openStyles(): Promise<Element> {
    const link = this.#linkTo('styles');
    if (link) return this.#edit.open(link.path);
    return this.#edit.open(
      this.#edit.add('styles', 'styles').path,
      required((await emptyWorkbook()).parts, 'xl/styles.xml'),
    );
  }

  #linkTo(wanted: string): Relationship | undefined {
    return this.#workbook.relationships.find(({ kind }) => kind === wanted);
  }
}

export async function editWorkbook(output: ByteSink, existing?: ByteSource): Promise<Editor> {
  const workbook = existing ? await openWorkbook(existing) : await emptyWorkbook();
  if (workbook.parts.zip.names.some((name) => name.startsWith('_xmlsignatures/'))) {
    throw new RunError('UNSUPPORTED', "It can't be changed without breaking its signature.", {
      hint: 'Write to a new file.',
    });
  }
  const edit = await PackageEdit.of(workbook);
  // These optional properties list the sheets, and would say that there are none.
  if (!existing)
    (await edit.open('docProps/app.xml')).remove(({ name }) => name === 'HeadingPairs' || name === 'TitlesOfParts');
  return new WorkbookEditor(output, workbook, edit, await edit.open(workbook.path));
}
