// One file with a list of records.
import {
  type ByteSink,
  type ByteSource,
  DataError,
  type FormatWriter,
  formatNamed,
  isPlainObject,
  parseJson,
  type ReadRequest,
  Replay,
  type Table,
  type WriteRequest,
} from '@decant/core';
import { byteRange, cannotAppend, openText } from '@decant/io';
import { textKeysOf, YamlParser } from './parse.ts';
import { type Piece, piecesOf } from './pieces.ts';
import { itemsOf } from './stringify.ts';

/** Several documents are one list, of the items of those that are lists and of the others themselves. */
async function* jsonOf(input: ByteSource, request: ReadRequest): AsyncGenerator<Buffer> {
  const parser = new YamlParser(textKeysOf(request));
  let opening = '[';
  for await (const piece of piecesOf(await openText(input, request.encoding))) {
    const documents = parser.parse(piece);
    if (opening === '[' && piece.isLast && documents.length === 1) {
      if (!/^[[{]/.test(documents[0]))
        throw new DataError('BAD_SYNTAX', 'The YAML is one value, and not a list or a mapping.');
      yield Buffer.from(documents[0]);
      return;
    }
    const items = documents.map((json) => (json[0] === '[' ? json.slice(1, -1) : json)).filter(Boolean);
    yield Buffer.from(opening + items.join(','));
    opening = ',';
  }
  yield Buffer.from(']');
}

/** YAML holds its tables in the same shapes as JSON, whose reader knows them all. Parsing is slow, so it is done once. */
export async function readList(input: ByteSource, request: ReadRequest): Promise<Table> {
  const replay = new Replay(() => jsonOf(input, request));
  const json: ByteSource = { chunks: (start, end) => byteRange(replay.chunks(), start, end) };
  try {
    const table = await formatNamed('json').read(json, { ...request, encoding: undefined });
    return { batches: () => table.batches(), close: async () => replay.close() };
  } catch (error) {
    replay.close();
    throw error;
  }
}

/** The text of a piece to which items can be added, with its comments and layout as they are. */
function textToExtend(piece: Piece, parser: YamlParser): string {
  const [list = '[]', ...others] = parser.parse(piece);
  const items = parseJson(list);
  const text = piece.text.replace(/^\[\]\s*$/m, '').replace(/(?<=[^\n])$/, '\n');
  const isExtended = (): boolean => {
    const extended = list === '[]' ? '[{}]' : `${list.slice(0, -1)},{}]`;
    return parser.parse({ ...piece, text: `${text}- {}\n` }).join('\n') === extended;
  };
  try {
    if (Array.isArray(items) && items.every(isPlainObject) && others.length === 0 && (!piece.isLast || isExtended())) {
      return text;
    }
  } catch (error) {
    if (!(error instanceof DataError)) throw error;
  }
  throw cannotAppend('the file is not one list of records, each starting with "- " in the first column');
}

export async function writeList(
  output: ByteSink,
  { fields }: WriteRequest,
  existing?: ByteSource,
): Promise<FormatWriter> {
  let isEmpty = true;
  const write = (text: string): Promise<void> => {
    isEmpty &&= text === '';
    return output.write(Buffer.from(text));
  };
  if (existing) {
    const source = await openText(existing);
    if (source.encoding !== 'utf-8') throw cannotAppend('the file is not UTF-8');
    const parser = new YamlParser();
    for await (const piece of piecesOf(source)) await write(textToExtend(piece, parser));
  }
  return {
    fields,
    write: (batch) => write(itemsOf(batch)),
    async finish() {
      if (isEmpty) await write('[]\n');
    },
  };
}
