// One file with a list of records.
import {
  type ByteSink,
  type ByteSource,
  DataError,
  type FormatWriter,
  formatNamed,
  isPlainObject,
  type JsonValue,
  type ReadRequest,
  stringifyJson,
  type Table,
  type WriteRequest,
} from '@decant/core';
import { cannotAppend } from '@decant/io';
import { MOST_BYTES, parseYaml, readText, textKeysOf } from './parse.ts';
import { stringifyYaml } from './stringify.ts';

/** YAML holds its tables in the same shapes as JSON, whose reader knows them all. */
export async function readList(input: ByteSource, request: ReadRequest): Promise<Table> {
  const documents = parseYaml((await readText(input, request.encoding)).text, textKeysOf(request));
  const root = documents.length === 1 ? documents[0] : documents.flat(1);
  if (!Array.isArray(root) && !isPlainObject(root))
    throw new DataError('BAD_SYNTAX', 'The YAML is one value, and not a list or a mapping.');
  const bytes = Buffer.from(stringifyJson(root));
  const json: ByteSource = {
    size: bytes.length,
    async *chunks(start, end) {
      yield bytes.subarray(start, end);
    },
  };
  return formatNamed('json').read(json, { ...request, encoding: undefined });
}

/** The text of a file to which items can be added, with its comments and layout as they are. */
async function textToExtend(existing: ByteSource): Promise<string> {
  const { text, encoding } = await readText(existing);
  if (encoding !== 'utf-8') throw cannotAppend('the file is not UTF-8');
  const documents = parseYaml(text);
  const [items = []] = documents;
  const start = text.replace(/^\[\]\s*$/m, '').replace(/(?<=[^\n])$/, '\n');
  const isExtended = (probe: JsonValue[]): boolean =>
    Array.isArray(items) && items.every(isPlainObject) && stringifyJson(probe) === stringifyJson([[...items, {}]]);
  try {
    if (isExtended(parseYaml(`${start}- {}\n`))) return start;
  } catch (error) {
    if (!(error instanceof DataError)) throw error;
  }
  throw cannotAppend('the file is not one list of records, each starting with "- " in the first column');
}

export async function writeList(
  output: ByteSink,
  { fields, notify }: WriteRequest,
  existing?: ByteSource,
): Promise<FormatWriter> {
  let size = 0;
  const write = (text: string): Promise<void> => {
    const bytes = Buffer.from(text);
    size += bytes.length;
    return output.write(bytes);
  };
  if (existing) await write(await textToExtend(existing));
  return {
    fields,
    write: (batch) => write(stringifyYaml(batch.records())),
    async finish() {
      if (size === 0) await write('[]\n');
      if (size > MOST_BYTES)
        notify({ code: 'TOO_LARGE_TO_READ', message: 'The YAML file is too large for Decant to read back.' });
    },
  };
}
