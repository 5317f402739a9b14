import type { Adapter, Driver } from '@decant/core';
import { spreadsheetIdIn } from './link.ts';

const sheetsDriver: Driver = {
  name: 'gsheets',
  accepts: ({ address }) => spreadsheetIdIn(address) !== undefined,
  connect: async (location) => (await import('./connect.ts')).connect(location),
};

export const gsheetsAdapter: Adapter = { drivers: [sheetsDriver] };
