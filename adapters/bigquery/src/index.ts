import type { Adapter, Driver } from '@decant/core';

const bigqueryDriver: Driver = {
  name: 'bigquery',
  accepts: ({ scheme }) => scheme === 'bigquery',
  connect: async (location) => (await import('./connection.ts')).BigQueryConnection.open(location),
};

export const bigqueryAdapter: Adapter = { drivers: [bigqueryDriver] };
