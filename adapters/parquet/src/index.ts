import type { Adapter, Format } from '@decant/core';

const parquet: Format = {
  name: 'parquet',
  extensions: ['.parquet', '.pq'],
  mediaTypes: ['application/vnd.apache.parquet', 'application/x-parquet'],
  // A CSV header may start with the same letters, but not with a control character after them.
  recognises: (start) => /^PAR[1E][^\P{Cc}\t\r\n]/u.test(start),
  hasSignature: true,
  ignoresSizes: true,
  read: async (input, request) => (await import('./read/table.ts')).readParquet(input, request),
  write: async (output, request, existing) => (await import('./write/writer.ts')).openWriter(output, request, existing),
};

export const parquetAdapter: Adapter = { formats: [parquet] };
