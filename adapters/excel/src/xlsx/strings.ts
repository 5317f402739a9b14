import { type ByteSource, ByteWriter, DataError } from '@decant/core';
import { unescapeOffice } from '../xml/escapes.ts';
import { keyOf, scanXml, TOKEN, type XmlScanner } from '../xml/scanner.ts';

const [ITEM, TEXT, PHONETIC] = ['si', 't', 'rPh'].map(keyOf);
const [AMPERSAND, UNDERSCORE, RETURN] = Buffer.from('&_\r');
const MOST_BYTES = 512 * 2 ** 20;

/** Adds the scanner's text, with its escapes undone. */
export function appendText(writer: ByteWriter, xml: XmlScanner): void {
  const { bytes, start, end } = xml;
  let at = start;
  while (at < end && bytes[at] !== AMPERSAND && bytes[at] !== UNDERSCORE && bytes[at] !== RETURN) at++;
  if (at === end) writer.put(bytes, start, end);
  else writer.text(unescapeOffice(xml.text));
}

/** Joins the runs of rich text, and leaves out its phonetic readings. */
export class RichText {
  #isInText = false;
  #isPhonetic = false;

  take(xml: XmlScanner, writer: ByteWriter): void {
    if (xml.token === TOKEN.text) {
      if (this.#isInText && !this.#isPhonetic) appendText(writer, xml);
    } else if (xml.key === TEXT) this.#isInText = xml.token === TOKEN.open;
    else if (xml.key === PHONETIC) this.#isPhonetic = xml.token === TOKEN.open;
  }
}

/** The text that cells refer to by number. String `n` lies between `bounds[n]` and `bounds[n + 1]`. */
export interface SharedStrings {
  readonly bytes: Buffer;
  readonly bounds: readonly number[];
}

export async function readSharedStrings(part: ByteSource | undefined): Promise<SharedStrings> {
  const writer = new ByteWriter();
  const richText = new RichText();
  const bounds = [0];
  for await (const xml of part ? scanXml(part) : []) {
    while (xml.next()) {
      if (xml.token === TOKEN.close && xml.key === ITEM) bounds.push(writer.length);
      else richText.take(xml, writer);
    }
    if (writer.length + bounds.length * 8 > MOST_BYTES) {
      throw new DataError('LIMIT_EXCEEDED', "The workbook's shared text is larger than the limit of 512 MiB.");
    }
  }
  return { bytes: writer.written(), bounds };
}
