import { DataError, quote, type ReadRequest, RunError } from '@decant/core';
import { firstBytes, type TextSource } from '@decant/io';
import { CLOSE_ARRAY, OPEN_ARRAY, OPEN_OBJECT } from './marks.ts';
import { type Member, Outline } from './outline.ts';
import { cutShort, type Framing, type Stretch } from './sequence.ts';
import { chooseMember, columnNamesFor, WHOLE_OBJECT } from './wrapper.ts';

/** Where a text's items are, and what they are. */
export interface Layout {
  readonly stretch: Stretch;
  readonly items: 'records' | 'arrays' | 'values';
  /** For arrays, where their wrapper names the columns. */
  readonly names?: readonly string[];
  /** The text is one object and nothing else. */
  readonly isLoneObject?: boolean;
}

/** An array as large as this holds the records, and a reader of its first rows need not see what comes after it. */
const PLAINLY_THE_RECORDS = 1 << 20;

function itemsLedBy(lead: number | undefined): Layout['items'] {
  if (lead === OPEN_ARRAY) return 'arrays';
  return lead === OPEN_OBJECT || lead === CLOSE_ARRAY || lead === undefined ? 'records' : 'values';
}

function wholeText(framing: Framing, lead: number | undefined): Layout {
  return { stretch: { framing, start: 0, line: 1 }, items: itemsLedBy(lead) };
}

/** The first line is a whole item, or else the second starts another. */
function isLineByLine({ lead, firstLine, lastLine, secondLead }: Outline): boolean {
  return lastLine === firstLine || (lead === OPEN_OBJECT && secondLead === lead);
}

async function layoutOfMember(member: Member, outline: Outline, text: TextSource): Promise<Layout> {
  const stretch: Stretch = { framing: 'member', start: member.start, line: member.line };
  return { stretch, items: itemsLedBy(member.lead), names: await columnNamesFor(member, outline, text) };
}

/** Goes by the content, whatever the file is called. `saysLines` settles only what one line leaves open. */
export async function findLayout(text: TextSource, request: ReadRequest, saysLines: boolean): Promise<Layout> {
  const { dataset, limit } = request;
  const mayBeWrapper = dataset === undefined ? !saysLines : dataset !== WHOLE_OBJECT;
  const outline = await Outline.of(text, (seen, offset) => {
    if (offset < PLAINLY_THE_RECORDS) return false;
    if (seen.lead !== OPEN_OBJECT || !mayBeWrapper || seen.secondLead === OPEN_OBJECT) return true;
    const last = seen.members.at(-1);
    const isInLargeArray = last && last.end === undefined && offset - last.start >= PLAINLY_THE_RECORDS;
    return Boolean(isInLargeArray) && limit !== undefined && dataset === undefined;
  });
  const { lead, follower, members } = outline;
  const isLone = lead === OPEN_OBJECT && follower === undefined && outline.secondLead !== OPEN_OBJECT;
  if (isLone && mayBeWrapper) {
    const isClosed = outline.lastLine !== undefined || outline.isPartial;
    const member = isClosed || members.length > 0 ? chooseMember(outline, request) : undefined;
    if (member && !isClosed) throw cutShort(outline.line);
    if (member) return layoutOfMember(member, outline, text);
  } else if (dataset !== undefined && dataset !== WHOLE_OBJECT) {
    throw new RunError('NOT_FOUND', 'The file is one table, with no datasets inside.', { hint: 'Leave out the #.' });
  }
  if (lead === OPEN_ARRAY) {
    const holdsCells = itemsLedBy(members[0].lead) === 'values';
    if (!holdsCells || (follower === undefined && !saysLines)) return wholeText('arrays', members[0].lead);
  } else if (lead !== undefined && !/[{"\dtfnNI-]/.test(String.fromCharCode(lead))) {
    const hint = 'JSON has no comments or titles. If the file has another format, name it with --format.';
    throw new DataError(
      'BAD_SYNTAX',
      `It starts with ${quote((await firstBytes(text, 20)).toString().trim())}, which is not JSON.`,
      { line: outline.firstLine, hint },
    );
  }
  const isLines = isLineByLine(outline) ? saysLines || !isLone : saysLines && outline.secondLead === undefined;
  return { ...wholeText(isLines || itemsLedBy(lead) === 'values' ? 'lines' : 'stream', lead), isLoneObject: isLone };
}
