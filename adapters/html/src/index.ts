import type { Adapter } from '@decant/core';
import { storeFormat } from '@decant/io';

const PAGE_START = /^\s*(<\?xml[^>]*>\s*|<!--.*?-->\s*)*<(!doctype html|html|head|body|meta|style|table)[\s>]/is;
const FRAGMENT_WITH_TABLE = /^\s*<(div|p|h\d|br|center|font|span|title|form)\b.*<table[\s>]/is;

const html = storeFormat(
  {
    name: 'html',
    extensions: ['.html', '.htm', '.xhtml'],
    mediaTypes: ['text/html', 'application/xhtml+xml'],
    recognises: (start) => PAGE_START.test(start) || FRAGMENT_WITH_TABLE.test(start),
    disowns: (start) => /\S/.test(start) && !start.includes('<'),
  },
  {
    outlivesDatasets: true,
    open: async (input) => (await import('./catalog.ts')).openCatalog(input),
    edit: async (output, existing) => (await import('./editor.ts')).PageEditor.open(output, existing),
  },
);

export const htmlAdapter: Adapter = { formats: [html] };
