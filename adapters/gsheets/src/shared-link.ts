import { type Connection, DecantError, messageOf, RunError } from '@decant/core';
import { connectToUrl } from '@decant/io';
import { customEndpoint } from './link.ts';

/** Downloads it as a workbook, which has the stored values. Its CSV would have them as displayed, and so rounded. */
export async function connectByLink(id: string, sheetId: number | undefined, refusal: RunError): Promise<Connection> {
  const { code, reason, hint } = refusal;
  const readOnly = (): never => {
    throw new RunError(code, `By its link it can only be read. ${reason}`, { hint });
  };
  const url = new URL(`/spreadsheets/d/${id}/export?format=xlsx`, customEndpoint() ?? 'https://docs.google.com');
  if (sheetId !== undefined) url.searchParams.set('gid', String(sheetId));
  const workbook = await connectToUrl({ address: url.href, label: url.href }, 'xlsx').catch((error) => {
    // Google answers for a private spreadsheet with a refusal or with its login page.
    const answer = error instanceof DecantError ? error.reason : messageOf(error);
    throw new RunError(code, `${reason} Nor could it be downloaded by its link. ${answer}`, { hint });
  });
  const connection = { ...workbook, begin: readOnly, destroy: readOnly };
  if (sheetId === undefined) return connection;
  // A workbook doesn't have the ids, so only an export of that one sheet says which it is.
  const names = await workbook.datasetNames();
  if (names.length === 1) return { ...connection, dataset: names[0] };
  throw new RunError(
    'AMBIGUOUS_DATASET',
    `By its link alone, the sheet with gid ${sheetId} can't be told from the others.`,
    {
      hint: `Put its name after the #, as in #${names[0]}.`,
    },
  );
}
