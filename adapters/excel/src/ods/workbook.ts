import { type ByteSource, RunError, throwIfAborted } from '@decant/core';
import { openZip } from '@decant/io';
import { encrypted } from '../sheet/encrypted.ts';
import type { Sheet } from '../sheet/sheet-table.ts';
import { scanXml, visitElements } from '../xml/scanner.ts';
import { opensSheet, readOutline, SHEET_DEPTH } from './outline.ts';
import { TableReader } from './table-reader.ts';

export async function odsSheets(input: ByteSource): Promise<Sheet[]> {
  const zip = await openZip(input);
  await visitElements(zip.file('META-INF/manifest.xml'), (name) => {
    if (name === 'encryption-data') throw encrypted();
  });
  const content = zip.file('content.xml');
  if (!content) throw new RunError('UNKNOWN_FORMAT', 'It is a zip archive with no workbook in it.');

  const { names, looks } = await readOutline([zip.file('styles.xml'), content]);
  return names.map((name, index) => ({
    name,
    async record(recording, enoughRows, signal) {
      const reader = new TableReader(recording, looks);
      let current = -1;
      for await (const xml of scanXml(content)) {
        throwIfAborted(signal);
        while (xml.next()) {
          if (current < index) {
            if (opensSheet(xml)) current++;
          } else if (current === index && xml.depth >= SHEET_DEPTH) reader.take(xml);
          // The rest is still read, for the checksum at its end.
          else current = index + 1;
          if (recording.rowCount > enoughRows) return;
        }
      }
    },
  }));
}
