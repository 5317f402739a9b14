import { type ByteSource, LIMITS, nestedTooDeep } from '@decant/core';
import { damaged } from '../refusals.ts';
import { escapeXml } from './escapes.ts';
import { scanXml, TOKEN, type XmlScanner } from './scanner.ts';

/** Gives new markup the namespace prefix of the place where it goes. */
export function withPrefix(markup: string, prefix: string): string {
  return prefix === '' ? markup : markup.replace(/<(\/?)(?=\w)/g, `<$1${prefix}`);
}

/** An element that can be changed in place. Whatever is not changed is written back as it was read. */
export class Element {
  readonly name: string;
  readonly prefix: string;
  content: (Element | string)[] = [];
  /** The opening tag, without its `>` or `/>`. */
  #head: string;

  constructor(name: string, prefix: string, head = `<${prefix}${name}`) {
    this.name = name;
    this.prefix = prefix;
    this.#head = head;
  }

  get children(): Element[] {
    return this.content.filter((child) => child instanceof Element);
  }

  child(name: string): Element | undefined {
    return this.children.find((child) => child.name === name);
  }

  /** As it is written, with any entities. */
  get(attribute: string): string | undefined {
    return patternOf(attribute).exec(this.#head)?.[3];
  }

  set(attributes: Readonly<Record<string, string | number>>): this {
    for (const [name, value] of Object.entries(attributes)) {
      const written = `="${escapeXml(String(value))}"`;
      if (this.get(name) === undefined) this.#head += ` ${name}${written}`;
      else this.#head = this.#head.replace(patternOf(name), (_, spelt: string) => spelt + written);
    }
    return this;
  }

  /** Adds a child at the end, with markup inside it. */
  add(name: string, inner = ''): Element {
    const child = new Element(name, this.prefix);
    if (inner) child.content.push(withPrefix(inner, this.prefix));
    this.content.push(child);
    return child;
  }

  /** The child of this name. If there is none, it is put where `order`, the schema's order of children, has it. */
  ensure(name: string, order: readonly string[]): Element {
    const known = this.child(name);
    if (known) return known;
    const earlier = order.slice(0, order.indexOf(name));
    const after = this.content.findLastIndex((child) => child instanceof Element && earlier.includes(child.name));
    const child = new Element(name, this.prefix);
    this.content.splice(after + 1, 0, child);
    return child;
  }

  remove(isUnwanted: (child: Element) => boolean): void {
    this.content = this.content.filter((child) => !(child instanceof Element && isUnwanted(child)));
  }

  toString(): string {
    return this.content.length === 0
      ? `${this.#head}/>`
      : `${this.#head}>${this.content.join('')}</${this.prefix}${this.name}>`;
  }

  toDocument(): string {
    return `<?xml version="1.0" encoding="UTF-8" standalone="yes"?>\n${this}`;
  }
}

/** An attribute with any prefix, unless one is given. Those before it are matched whole, since a value may spell one. */
function patternOf(attribute: string): RegExp {
  return new RegExp(`^((?:[^"']|"[^"]*"|'[^']*')*?\\s(?:\\w+:)?${attribute})\\s*=\\s*(["'])(.*?)\\2`, 's');
}

/** Reads a document's root. `intercept` sees each token first, and leaves it out by giving true. */
export async function readElement(source: ByteSource, intercept?: (xml: XmlScanner) => boolean): Promise<Element> {
  const path = [new Element('', '')];
  for await (const xml of scanXml(source)) {
    while (xml.next()) {
      if (xml.depth < 0) throw damaged('its XML closes an element that is not open');
      if (xml.depth > LIMITS.depth) throw nestedTooDeep();
      if (intercept?.(xml)) continue;
      const parent = path[path.length - 1];
      if (xml.token === TOKEN.close) path.pop();
      else if (xml.token === TOKEN.text) parent.content.push(xml.isLiteral ? escapeXml(xml.text) : xml.markup);
      else {
        const element = new Element(xml.name, xml.prefix, xml.markup.replace(/\/?>$/, ''));
        parent.content.push(element);
        path.push(element);
      }
    }
  }
  const [root] = path[0].children;
  if (!root) throw damaged('a part of it is empty');
  return root;
}
