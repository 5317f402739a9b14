import { type ByteSource, RunError, throwIfAborted } from '@decant/core';
import { openZip } from '@decant/io';
import { encrypted } from '../sheet/encrypted.ts';
import type { Sheet } from '../sheet/sheet-table.ts';
import { scanXml, TOKEN, visitElements } from '../xml/scanner.ts';
import { TableReader } from './table-reader.ts';

/** Below document-content, body and spreadsheet. */
const TABLE_DEPTH = 4;

export async function odsSheets(input: ByteSource): Promise<Sheet[]> {
  const zip = await openZip(input);
  await visitElements(zip.file('META-INF/manifest.xml'), (name) => {
    if (name === 'encryption-data') throw encrypted();
  });
  const content = zip.file('content.xml');
  if (!content) throw new RunError('UNKNOWN_FORMAT', 'It is a zip archive with no workbook in it.');

  const names: string[] = [];
  const textFormats = new Set<string | undefined>();
  const textStyles = new Set<string>();
  for (const part of [zip.file('styles.xml'), content]) {
    await visitElements(part, (name, xml, parent) => {
      if (name === 'table' && parent === 'spreadsheet') names.push(xml.attribute('name') ?? `Sheet${names.length + 1}`);
      if (name === 'text-style') textFormats.add(xml.attribute('name') ?? '');
      if (name === 'style' && textFormats.has(xml.attribute('data-style-name')))
        textStyles.add(xml.attribute('name') ?? '');
    });
  }

  return names.map((name, index) => ({
    name,
    async record(recording, enoughRows, signal) {
      const reader = new TableReader(recording, textStyles);
      let current = -1;
      for await (const xml of scanXml(content)) {
        throwIfAborted(signal);
        while (xml.next()) {
          if (current < index) {
            if (xml.token === TOKEN.open && xml.depth === TABLE_DEPTH && xml.name === 'table') current++;
          } else if (current === index && xml.depth >= TABLE_DEPTH) reader.take(xml);
          // The rest is still read, for the checksum at its end.
          else current = index + 1;
          if (recording.rowCount > enoughRows) return;
        }
      }
    },
  }));
}
