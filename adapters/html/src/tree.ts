// Builds cheerio's tree in half of its usual memory, and stops a parse that would run away.
import { DataError, grouped } from '@decant/core';
import { load } from 'cheerio';
import { type ChildNode, Element, isText } from 'domhandler';
import { adapter } from 'parse5-htmlparser2-tree-adapter';

export const MOST_ELEMENTS = 1_000_000;
/** The parser looks through all that are open at many a tag. */
const MOST_OPEN_ELEMENTS = 2000;
const NO_ATTRIBUTES = Object.freeze({});

function tooManyElements(): DataError {
  return new DataError('LIMIT_EXCEEDED', `It has more than the limit of ${grouped(MOST_ELEMENTS)} elements.`);
}

function checkStartTags(text: string): void {
  const startTag = /<[a-z]/gi;
  for (let count = 1; startTag.test(text); count++) if (count > MOST_ELEMENTS) throw tooManyElements();
}

/** The parser adds a character at a time, and V8 keeps 32 bytes for each until the string is first read. */
function flattened(text: string): string {
  text.charCodeAt(0);
  return text;
}

/** Stray content goes before its table, which is last. The usual search for it starts from the front, every time. */
const insertBefore: typeof adapter.insertBefore = (parent, node, table) => {
  const later = parent.children.splice(parent.children.lastIndexOf(table));
  for (const each of [node, ...later]) adapter.appendChild(parent, each);
};

function leanAdapter(): typeof adapter {
  let elements = 0;
  let open = 0;
  return {
    ...adapter,
    createElement(name, namespace, attributes) {
      // Unclosed tags such as <b> are opened again in every paragraph, so there can be far more than were written.
      if (++elements > MOST_ELEMENTS) throw tooManyElements();
      const attribs: Element['attribs'] = attributes.length === 0 ? NO_ATTRIBUTES : {};
      for (const { name, value } of attributes) attribs[name] = flattened(value);
      const element = new Element(name, attribs);
      element.namespace = namespace;
      return element;
    },
    insertBefore,
    insertTextBefore(parent, text, table) {
      if (table.prev && isText(table.prev)) table.prev.data += text;
      else insertBefore(parent, adapter.createTextNode(text), table);
    },
    // Only <html> and <body> adopt any, and theirs are not read.
    adoptAttributes() {},
    onItemPush() {
      if (++open <= MOST_OPEN_ELEMENTS) return;
      throw new DataError(
        'LIMIT_EXCEEDED',
        `Its elements nest deeper than the limit of ${grouped(MOST_OPEN_ELEMENTS)}.`,
      );
    },
    onItemPop(element) {
      open--;
      // An array that has grown has room for 17.
      element.children = element.children.slice();
      for (const child of element.children) if (isText(child)) flattened(child.data);
    },
  };
}

/** With `withOffsets`, each element knows where in the text it lies, at the cost of more memory. */
export function parseTree(text: string, withOffsets = false): ChildNode[] {
  checkStartTags(text);
  const options = { sourceCodeLocationInfo: withOffsets, scriptingEnabled: false, treeAdapter: leanAdapter() };
  return load(text, options).root()[0].children;
}
