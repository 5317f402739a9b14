// What the targets for XLSX, ODS and XLS share. LibreOffice saves their sample once.
import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { pathToFileURL } from 'node:url';
import { openZip, ZipWriter } from '@decant/io';
import exceljs from 'exceljs';
import fc from 'fast-check';
import { chunkSizes, inChunks, readBothWays, readInChunks } from './chunks.ts';
import { mutate, mutated, mutations } from './mutations.ts';
import { fuzzTarget, outcomeOf } from './target.ts';

export const SAMPLES = join(import.meta.dirname, '../.cache/fuzz/samples');

async function writeOriginal(path: string): Promise<void> {
  const workbook = new exceljs.Workbook();
  const sheet = workbook.addWorksheet('data');
  const rich = { richText: [{ text: 'Zoë  😀' }, { text: '<&>\n_x0041_', font: { bold: true } }] };
  sheet.addRows([
    ['group', 'number', 'text', 'flag', 'day', 'clock', 'result'],
    ['a', 1, '00420', true, new Date('2024-02-29'), 0.25, { formula: '1/0' }],
    [null, 5.1, rich, false, new Date('1999-12-31T23:59:59Z'), 1.5, { formula: '"x"&"y"' }],
    ['b', 7, '日本'.repeat(30), true, null, 0.5, { formula: '1=1' }],
    [],
    [7, 7, 7, 7, 7, 7, 7],
  ]);
  sheet.getColumn(3).numFmt = '@';
  sheet.getColumn(6).numFmt = '[h]:mm';
  sheet.mergeCells('A2:A3');
  workbook.addWorksheet('other').addRows([
    ['x', 'y'],
    [1, { formula: 'data!B2' }],
  ]);
  await workbook.xlsx.writeFile(path);
}

export async function sampleIn(format: string): Promise<Buffer> {
  const [original, saved] = [join(SAMPLES, 'book.xlsx'), join(SAMPLES, 'saved')];
  if (!existsSync(join(saved, `book.${format}`))) {
    mkdirSync(SAMPLES, { recursive: true });
    await writeOriginal(original);
    const profile = `-env:UserInstallation=${pathToFileURL(join(SAMPLES, 'profile'))}`;
    execFileSync('soffice', [profile, '--headless', '--convert-to', format, '--outdir', saved, original]);
  }
  return readFileSync(join(saved, `book.${format}`));
}

/** Reads every sheet. */
export async function outcomeOfBook(format: string, bytes: Uint8Array): Promise<string> {
  await readInChunks(`book.${format}#other`, bytes);
  return outcomeOf(await readInChunks(`book.${format}#data`, bytes));
}

export const damagedFile = (format: string, sample: Buffer) =>
  fuzzTarget(mutated(fc.constant(sample)), (bytes) => outcomeOfBook(format, bytes));

const XML_WORDS = [
  ...'<>/"\'=:& 09-.e',
  '<!--',
  '-->',
  '<![CDATA[',
  ']]>',
  '</a>',
  '<a>',
  '&#0;',
  '&#xD800;',
  '99999999999',
  'ZZZZ',
  '1e400',
];
const VALUES = [
  '',
  '0',
  '-1',
  '1',
  '2',
  '1.5',
  '16384',
  '1048577',
  '4294967296',
  '1e400',
  'NaN',
  'x',
  'A0',
  'XFD1',
  'Z'.repeat(300),
  'A1:B9',
];

/** Zips whose parts are damaged and whose checksums are right: edits of bytes, and of the values of attributes. */
export async function damagedParts(sample: Buffer, wanted: RegExp, words: readonly string[]) {
  const zip = await openZip(inChunks(sample));
  const parts = new Map<string, Buffer>();
  for (const name of zip.names) {
    const part = wanted.test(name) && zip.file(name);
    if (part) parts.set(name, await buffer(part.chunks()));
  }
  const names = [...parts.keys()];
  const damages = fc.record({
    part: fc.oneof(
      fc.constantFrom(...names),
      fc.constantFrom(...names.filter((name) => /sheet1|content\./.test(name))),
    ),
    edits: fc.option(mutations([...XML_WORDS, ...words]), { freq: 3 }),
    values: fc.array(fc.tuple(fc.noBias(fc.nat(39)), fc.constantFrom(...VALUES)), { maxLength: 1 }),
  });
  async function build({ part, edits, values }: typeof damages extends fc.Arbitrary<infer T> ? T : never) {
    let count = 0;
    const swapped = String(parts.get(part)).replace(/(?<==")[^"]*(?=")|(?<=<v>)[^<]*/g, (value) =>
      count++ % 40 === values[0]?.[0] ? values[0][1] : value,
    );
    const chunks: Uint8Array[] = [];
    const writer = await ZipWriter.open({ write: async (bytes) => void chunks.push(bytes) });
    for (const [name, content] of parts)
      await writer.add(name, [name === part ? mutate(swapped, edits ?? []) : content], 0);
    await writer.finish();
    return Buffer.concat(chunks);
  }
  return { damages, build };
}

/** The parts are stored, not deflated, so the chunks' ends fall inside their XML. */
export const readingParts = (format: string, { damages, build }: Awaited<ReturnType<typeof damagedParts>>) =>
  fuzzTarget(fc.tuple(damages, fc.option(chunkSizes, { freq: 2 })), async ([damage, sizes]) => {
    const bytes = await build(damage);
    if (!sizes) return outcomeOfBook(format, bytes);
    return outcomeOf(
      await readBothWays(
        `book.${format}#data`,
        bytes,
        sizes.map((size) => size + 100),
      ),
    );
  });
