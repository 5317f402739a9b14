// Finds the records in an object that wraps them, such as {"count": 2, "data": [...]}.
import {
  DataError,
  isPlainObject,
  type JsonValue,
  listNames,
  parseJson,
  quote,
  type ReadRequest,
  RunError,
} from '@decant/core';
import type { TextSource } from '@decant/io';
import { CLOSE_ARRAY, OPEN_ARRAY, OPEN_OBJECT } from './marks.ts';
import type { Member, Outline } from './outline.ts';

/** The dataset that is the whole object, as one record. */
export const WHOLE_OBJECT = '.';

const RECORDS_KEY = /^(data|results?|items|records|rows|features|entries|values?|hits|docs|documents)$/i;
const NAMES_KEY = /^(columns|fields|headers?)$/i;
const MOST_NAMES_BYTES = 4 << 20;

function nameOf({ path }: Member): string {
  return path.join('.');
}

function lastKeyOf({ path }: Member): string {
  return path.at(-1) ?? '';
}

/** The list beside an array of arrays that names its columns. */
function namesMemberFor(rows: Member, members: readonly Member[]): Member | undefined {
  const parentOf = ({ path }: Member): string => JSON.stringify(path.slice(0, -1));
  if (rows.lead !== OPEN_ARRAY) return undefined;
  return members.find((each) => each !== rows && NAMES_KEY.test(lastKeyOf(each)) && parentOf(each) === parentOf(rows));
}

function parseMember(member: Member, json: string): JsonValue {
  try {
    return parseJson(json);
  } catch (cause) {
    throw new DataError('BAD_SYNTAX', `${quote(nameOf(member))} is not valid JSON.`, { line: member.line, cause });
  }
}

export async function columnNamesFor(rows: Member, outline: Outline, text: TextSource): Promise<string[] | undefined> {
  const list = namesMemberFor(rows, outline.members);
  if (list?.end === undefined || list.end - list.start > MOST_NAMES_BYTES) return undefined;
  const chunks: Buffer[] = [];
  for await (const chunk of text.chunks(list.start, list.end)) chunks.push(chunk);
  const names = [parseMember(list, Buffer.concat(chunks).toString())]
    .flat()
    .map((item) => (isPlainObject(item) ? (item.name ?? item.id) : item));
  return names.every((name) => typeof name === 'string') ? names : undefined;
}

function candidatesIn({ members, topKeys }: Outline): Member[] {
  const filled = members.filter(({ lead }) => lead === OPEN_OBJECT || lead === OPEN_ARRAY);
  const empty = members.filter(
    (each) => each.lead === CLOSE_ARRAY && (RECORDS_KEY.test(lastKeyOf(each)) || topKeys.length === each.path.length),
  );
  const nameLists = new Set(filled.map((each) => namesMemberFor(each, members)));
  // An empty "data" beside a list of links is an empty page, not a table of links.
  const all = [...filled.filter((each) => !nameLists.has(each)), ...empty];
  const isUsual = (each: Member): boolean => RECORDS_KEY.test(lastKeyOf(each));
  const depth = Math.min(...all.map(({ path }) => path.length));
  const hasUsualAtTop = all.some((each) => each.path.length === depth && isUsual(each));
  return hasUsualAtTop ? all.filter(({ path }) => path.length === depth) : all;
}

function namedMember({ members }: Outline, dataset: string): Member {
  const member = members.find((each) => nameOf(each) === dataset);
  if (member) return member;
  const hint = members.length > 0 ? `Its arrays are ${listNames(members.map(nameOf))}.` : 'Leave out the #.';
  throw new RunError('NOT_FOUND', `There is no array ${quote(dataset)}.`, { hint });
}

/** The array to read; nothing if the object is itself the one record. */
export function chooseMember(outline: Outline, { dataset, notify }: ReadRequest): Member | undefined {
  if (dataset !== undefined) return namedMember(outline, dataset);
  const candidates = candidatesIn(outline);
  if (candidates.length === 0) return undefined;
  const [member] = candidates;
  const looksLikeRecord = outline.topKeys.some((key) => /^_?id$/i.test(key)) && !RECORDS_KEY.test(lastKeyOf(member));
  const forWhole = `#${WHOLE_OBJECT} to read the whole object as one record`;
  if (candidates.length > 1 || looksLikeRecord) {
    const reason = `The records could be the object itself, or be in ${listNames(candidates.map(nameOf))}.`;
    throw new RunError('AMBIGUOUS_DATASET', reason, {
      hint: `After the file's name, add #${nameOf(member)} to read that array, or ${forWhole}.`,
    });
  }
  const others = outline.topKeys.filter((key) => key !== member.path[0]);
  const leftOut = others.length > 0 ? `, and left out ${listNames(others)}` : '';
  notify({
    code: 'RECORDS_UNWRAPPED',
    message: `Read the records in ${quote(nameOf(member))}${leftOut}. Add ${forWhole}.`,
  });
  return member;
}
