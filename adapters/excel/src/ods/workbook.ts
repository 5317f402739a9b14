import { type ByteSource, throwIfAborted } from '@decant/core';
import { openZip } from '@decant/io';
import { encrypted, noWorkbookIn } from '../refusals.ts';
import type { Sheet } from '../sheet/sheet-table.ts';
import { scanXml, visitElements } from '../xml/scanner.ts';
import { Outline } from './outline.ts';
import { TableReader } from './table-reader.ts';

export async function odsSheets(input: ByteSource): Promise<Sheet[]> {
  const zip = await openZip(input);
  await visitElements(zip.file('META-INF/manifest.xml'), (name) => {
    if (name === 'encryption-data') throw encrypted();
  });
  const content = zip.file('content.xml');
  if (!content) throw noWorkbookIn('a zip archive');

  // This also checks the whole content against its checksum, so each sheet can then be read alone.
  const outline = new Outline();
  for (const part of [zip.file('styles.xml'), content]) await outline.read(part);
  return outline.sheets.map(({ name, start, end }) => ({
    name,
    async record(recording, enoughRows, signal) {
      const reader = new TableReader(recording, outline.looks);
      for await (const xml of scanXml(content, start, end)) {
        throwIfAborted(signal);
        while (xml.next()) {
          reader.take(xml);
          if (recording.rowCount > enoughRows) return;
        }
      }
    },
  }));
}
