import { type Connection, type Location, RunError } from '@decant/core';
import { SpreadsheetConnection } from './connection.ts';
import { sheetIdIn, spreadsheetIdIn } from './link.ts';
import { connectByLink } from './shared-link.ts';
import { Spreadsheet } from './spreadsheet.ts';

async function connectByApi(id: string, sheetId: number | undefined): Promise<Connection> {
  const spreadsheet = await Spreadsheet.open(id);
  const sheet = (await spreadsheet.sheets()).find((other) => other.id === sheetId);
  if (sheet || sheetId === undefined) return new SpreadsheetConnection(spreadsheet, sheet?.title);
  throw new RunError('NOT_FOUND', `It has no sheet with gid ${sheetId}.`);
}

function officeFile(): RunError {
  return new RunError('UNSUPPORTED', "It is an Excel file in Google Drive, which the Sheets API can't open.", {
    hint: 'Convert it with File > Save as Google Sheets.',
  });
}

/** Through the API, or else as anyone with the link: a machine's default credentials often don't cover Sheets. */
export function connect(location: Location): Promise<Connection> {
  const id = spreadsheetIdIn(location.address) ?? '';
  const sheetId = sheetIdIn(location);
  return connectByApi(id, sheetId).catch((error) => {
    if (!(error instanceof RunError)) throw error;
    if (error.code === 'CONNECTION_FAILED') return connectByLink(id, sheetId, error);
    if (error.reason.includes('not supported for this document')) return connectByLink(id, sheetId, officeFile());
    throw error;
  });
}
