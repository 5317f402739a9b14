// A sheet is tens of bytes of XML for each cell, so it is scanned as bytes: no string or object is made for a tag.
import { type ByteSource, LIMITS, rowTooLong } from '@decant/core';
import { openText } from '@decant/io';
import { damaged } from '../refusals.ts';
import { unescapeXml } from './escapes.ts';

export const TOKEN = { open: 1, close: 2, text: 3 } as const;

const [LESS, GREATER, SLASH, COLON, EQUALS, BANG, QUESTION, QUOTE, APOSTROPHE, SPACE] = Buffer.from('<>/:=!?"\' ');
const KEY_LENGTH = 3;
/** For each attribute: its key, and the bounds of its name and of its value. */
const SLOTS = 5;
const MOST_ATTRIBUTES = 256;
const UNTAGGED = [
  ['<![CDATA[', ']]>'],
  ['<!--', '-->'],
  ['<?', '?>'],
] as const;

/** A name of up to three letters as a number, which is quicker to compare. */
export function keyOf(name: string): number {
  return [...name].reduce((key, letter) => (key << 8) | letter.charCodeAt(0), 0);
}

/** Steps through XML a token at a time. Names come without their prefixes, and `<a/>` is an open and a close. */
export class XmlScanner {
  bytes: Buffer = Buffer.alloc(0);
  token = 0;
  /** The `keyOf` a tag's name; 0 for a longer one. */
  key = 0;
  /** The bounds of the token in `bytes`. */
  start = 0;
  end = 0;
  /** The text is a CDATA section, which has no entities. */
  isLiteral = false;
  /** How many elements are open. */
  depth = 0;
  #at = 0;
  #offset = 0;
  #nameStart = 0;
  #nameEnd = 0;
  #isSelfClosing = false;
  readonly #attributes = new Int32Array(MOST_ATTRIBUTES * SLOTS);
  #slotCount = 0;
  #skippingTo: string | undefined;

  feed(chunk: Buffer): void {
    const rest = this.bytes.subarray(this.#at);
    if (rest.length > LIMITS.rowBytes) throw rowTooLong({});
    this.#offset += this.#at;
    this.bytes = rest.length > 0 ? Buffer.concat([rest, chunk]) : chunk;
    this.#at = 0;
  }

  /** Where `bytes` starts in the document. */
  get offset(): number {
    return this.#offset;
  }

  get name(): string {
    return this.bytes.toString('latin1', this.#nameStart, this.#nameEnd);
  }

  /** Quicker than comparing `name`, since it makes no string. */
  isNamed(name: string): boolean {
    return this.#nameEnd - this.#nameStart === name.length && this.#spells(name, this.#nameStart);
  }

  /** With its colon, or empty. */
  get prefix(): string {
    return this.bytes.toString('latin1', this.start + 1, this.#nameStart).replace('/', '');
  }

  /** The token as it is written. */
  get markup(): string {
    return this.bytes.toString('utf8', this.start, this.end);
  }

  get text(): string {
    const text = this.markup.replace(/\r\n?/g, '\n');
    return this.isLiteral ? text : unescapeXml(text);
  }

  attribute(name: string): string | undefined {
    const slots = this.#attributes;
    for (let slot = 0; slot < this.#slotCount; slot += SLOTS) {
      if (slots[slot + 2] - slots[slot + 1] !== name.length) continue;
      if (this.#spells(name, slots[slot + 1]))
        return unescapeXml(this.bytes.toString('utf8', slots[slot + 3], slots[slot + 4]));
    }
    return undefined;
  }

  /** Where the value of an attribute starts in `bytes`, or -1. A quote ends it. */
  valueAt(key: number): number {
    const slots = this.#attributes;
    for (let slot = 0; slot < this.#slotCount; slot += SLOTS) if (slots[slot] === key) return slots[slot + 3];
    return -1;
  }

  /** Passes over the rest of the parent of the element that has just opened, which must not hold one of its own name. */
  leaveParent(name: string): void {
    this.#skippingTo = `</${this.prefix}${name}`;
    this.#isSelfClosing = false;
    this.depth--;
  }

  #spells(name: string, start: number): boolean {
    for (let index = 0; index < name.length; index++)
      if (this.bytes[start + index] !== name.charCodeAt(index)) return false;
    return true;
  }

  #skip(tag: string): boolean {
    const at = this.bytes.indexOf(tag, this.#at);
    this.#at = at < 0 ? Math.max(this.#at, this.bytes.length - tag.length) : at;
    if (at >= 0) this.#skippingTo = undefined;
    return at >= 0;
  }

  /** Moves to the next token, unless that needs more bytes. */
  next(): boolean {
    if (this.#skippingTo !== undefined && !this.#skip(this.#skippingTo)) return false;
    if (this.#isSelfClosing) {
      this.#isSelfClosing = false;
      this.token = TOKEN.close;
      this.depth--;
      return true;
    }
    const { bytes } = this;
    const start = this.#at;
    if (start + 1 >= bytes.length) return false;
    if (bytes[start] !== LESS) return this.#readText(start);
    const second = bytes[start + 1];
    return second === BANG || second === QUESTION ? this.#readUntagged(start) : this.#readTag(start, second === SLASH);
  }

  #readText(start: number): boolean {
    const { bytes } = this;
    const near = Math.min(bytes.length, start + 64);
    let end = start;
    while (end < near && bytes[end] !== LESS) end++;
    if (end === near) end = bytes.indexOf(LESS, end);
    if (end < 0) return false;
    this.isLiteral = false;
    return this.#found(TOKEN.text, start, end);
  }

  /** A comment or an instruction counts as text with nothing in it. */
  #readUntagged(start: number): boolean {
    const head = this.bytes.toString('latin1', start, start + UNTAGGED[0][0].length);
    const marks = UNTAGGED.find(([opener]) => head.startsWith(opener));
    if (!marks && head.length < UNTAGGED[0][0].length) return false;
    if (!marks) throw damaged('its XML has a document type');
    const end = this.bytes.indexOf(marks[1], start + marks[0].length);
    if (end < 0) return false;
    this.isLiteral = true;
    this.#found(TOKEN.text, marks === UNTAGGED[0] ? start + marks[0].length : end, end);
    this.#at = end + marks[1].length;
    return true;
  }

  #readTag(start: number, isClose: boolean): boolean {
    const { bytes } = this;
    const { length } = bytes;
    const slots = this.#attributes;
    let at = start + (isClose ? 2 : 1);
    let nameStart = at;
    let key = 0;
    for (; at < length; at++) {
      const byte = bytes[at];
      if (byte <= SPACE || byte === GREATER || byte === SLASH) break;
      key = byte === COLON ? 0 : (key << 8) | byte;
      if (byte === COLON) nameStart = at + 1;
    }
    this.key = at - nameStart > KEY_LENGTH ? 0 : key;
    this.#nameStart = nameStart;
    this.#nameEnd = at;

    let slot = 0;
    let nameEnd = at;
    for (nameStart = at, key = 0; at < length; at++) {
      const byte = bytes[at];
      if (byte === GREATER) {
        this.#slotCount = slot;
        this.#isSelfClosing = bytes[at - 1] === SLASH;
        this.depth += isClose ? -1 : 1;
        return this.#found(isClose ? TOKEN.close : TOKEN.open, start, at + 1);
      }
      if (byte === QUOTE || byte === APOSTROPHE) {
        if (slot === slots.length) throw damaged('an element has too many attributes');
        slots[slot] = nameEnd - nameStart > KEY_LENGTH ? 0 : key;
        slots[slot + 1] = nameStart;
        slots[slot + 2] = nameEnd;
        slots[slot + 3] = ++at;
        while (at < length && bytes[at] !== byte) at++;
        slots[slot + 4] = at;
        slot += SLOTS;
      } else if (byte > SPACE && byte !== EQUALS && byte !== COLON) {
        if (at !== nameEnd) {
          nameStart = at;
          key = 0;
        }
        key = (key << 8) | byte;
        nameEnd = at + 1;
      }
    }
    return false;
  }

  #found(token: number, start: number, end: number): true {
    this.token = token;
    this.start = start;
    this.end = end;
    this.#at = end;
    return true;
  }
}

/** Gives one scanner again and again, each time with more tokens to step through. A range must hold whole elements. */
export async function* scanXml(source: ByteSource, start?: number, end?: number): AsyncGenerator<XmlScanner> {
  const xml = new XmlScanner();
  for await (const chunk of (await openText(source)).chunks(start, end)) {
    xml.feed(chunk);
    yield xml;
  }
  if (xml.depth !== 0) throw damaged('its XML ends inside an element');
}

/** Calls `visit` at each opening tag, with the name of the element that holds it. */
export async function visitElements(
  source: ByteSource | undefined,
  visit: (name: string, xml: XmlScanner, parent: string | undefined) => void,
): Promise<void> {
  const path: string[] = [];
  for await (const xml of source ? scanXml(source) : []) {
    while (xml.next()) {
      if (xml.token !== TOKEN.open) continue;
      path[xml.depth] = xml.name;
      visit(path[xml.depth], xml, path[xml.depth - 1]);
    }
  }
}
