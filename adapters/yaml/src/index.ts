import type { Adapter, Driver, Format } from '@decant/core';

const yaml: Format = {
  name: 'yaml',
  extensions: ['.yaml', '.yml'],
  mediaTypes: ['application/yaml', 'application/x-yaml', 'text/yaml'],
  // A directive, or a list whose first item is a mapping.
  recognises: (start) => /^(#.*\r?\n|\r?\n)*(%YAML |(---\s*\n)?- [\w"' -]+:\s)/.test(start),
  ignoresSizes: true,
  read: async (input, request) => (await import('./list-file.ts')).readList(input, request),
  write: async (output, request, existing) => (await import('./list-file.ts')).writeList(output, request, existing),
};

/** Only by name: replacing its rows deletes files, which no folder should be open to by accident. */
const recordFolder: Driver = {
  name: 'yaml-dir',
  accepts: ({ scheme, address }, format) => format === 'yaml-dir' && scheme === undefined && address !== '-',
  connect: async ({ address }) => (await import('./record-folder.ts')).connectToRecords(address),
};

export const yamlAdapter: Adapter = { formats: [yaml], drivers: [recordFolder] };
