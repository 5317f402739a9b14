import {
  cellTextOf,
  DataError,
  isPlainObject,
  type Notice,
  type SourceStream,
  stringifyJson,
  textOf,
} from '@decant/core';
import { audit } from '@decant/quality';
import { withApiAdvice } from '../advice.ts';
import { EXTRACTION_VERSION, type Extraction } from '../shapes.ts';
import { sizeText } from '../size-text.ts';

const PREVIEW_ROWS = 100;
const PREVIEW_CELLS = 10_000;
const LONGEST_TEXT = 1000;
const MOST_BYTES = 16 * 2 ** 20;

function clipped(text: string): string {
  return text.length > LONGEST_TEXT ? `${text.slice(0, LONGEST_TEXT).toWellFormed()}…` : text;
}

/** Statistics quote values, such as the commonest, and one value may be megabytes long. */
function withShortValues(item: unknown): unknown {
  if (typeof item === 'string') return clipped(item);
  if (item instanceof Uint8Array) return clipped(textOf(item));
  if (Array.isArray(item)) return item.map(withShortValues);
  if (!isPlainObject(item)) return item;
  return Object.fromEntries(Object.entries(item).map(([key, value]) => [key, withShortValues(value)]));
}

async function previewOf(input: SourceStream, signal: AbortSignal): Promise<Extraction['preview']> {
  const { fields } = input;
  const count = Math.min(PREVIEW_ROWS, Math.ceil(PREVIEW_CELLS / fields.length));
  const rows: (string | null)[][] = [];
  for await (const batch of input.batches({ signal, badRows: 'keep' })) {
    for (const row of batch.rows()) {
      rows.push(row.map((value, index) => (value === null ? null : clipped(cellTextOf(value, fields[index])))));
      if (rows.length === count) return rows;
    }
  }
  return rows;
}

/** `arrival` is what was noticed when the file was fetched. */
export async function extract(
  input: SourceStream,
  arrival: readonly Notice[],
  signal: AbortSignal,
): Promise<Extraction> {
  const found = await audit(input, { signal });
  const badRows = { ...found.badRows, examples: found.badRows.examples.map(withApiAdvice) };
  const audited = { ...found, badRows, notices: found.notices.map(withApiAdvice) };
  const { format, dialect, headerLines, reasons } = input.facts;
  return {
    version: EXTRACTION_VERSION,
    format,
    dialect,
    headerLines,
    rowCount: audited.rowCount,
    fields: input.fields.map((field) => ({ ...field, reason: reasons.get(field.name) ?? '' })),
    preview: await previewOf(input, signal),
    badRows,
    notices: [...arrival, ...audited.notices],
    audit: audited,
  };
}

export function extractionText(extraction: Extraction): string {
  const { audit: audited, badRows } = extraction;
  const text = stringifyJson({ ...extraction, badRows: withShortValues(badRows), audit: withShortValues(audited) });
  if (Buffer.byteLength(text) <= MOST_BYTES) return text;
  throw new DataError('LIMIT_EXCEEDED', `Its preview and statistics pass the limit of ${sizeText(MOST_BYTES)}.`, {
    hint: 'A range can choose fewer columns.',
  });
}
