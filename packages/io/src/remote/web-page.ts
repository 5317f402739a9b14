import { RunError } from '@decant/core';
import { formatOfName } from '../choose-format.ts';
import { firstBytes, type Input } from '../input/input.ts';

async function asksForLogin(input: Input): Promise<boolean> {
  return /<input\b[^<>]*type\s*=\s*["']?password/i.test(String(await firstBytes(input, 1 << 18)));
}

async function startsAsPage(input: Input): Promise<boolean> {
  return /^\s*<(!doctype|!--|html|head|body)/i.test(String(await firstBytes(input, 1024)));
}

/** Spreadsheets are often exported as HTML, but under any other name a page is a login form or a viewer. */
export async function refuseWebPage(input: Input, format: string | undefined): Promise<void> {
  const expected = format ?? formatOfName(input.name)?.name;
  if (input.mediaType !== 'text/html' || expected === undefined || /^html?$/i.test(expected)) return;
  if (!(await (/^xls$/i.test(expected) ? asksForLogin(input) : startsAsPage(input)))) return;
  throw new RunError('UNKNOWN_FORMAT', `The server sent a web page in place of the ${expected} file.`, {
    hint: 'It may need a login, or have another link for the raw file. --format html reads the tables of the page.',
  });
}
