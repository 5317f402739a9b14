import type { Element, ChildNode as Node } from 'domhandler';

export type { Element, Node };

export function isElement(node: Node): node is Element {
  return 'attribs' in node;
}

export function childrenNamed(parent: Element, ...names: string[]): Element[] {
  return parent.children.filter((node): node is Element => isElement(node) && names.includes(node.name));
}

/** The elements of one name, in document order. Unclosed tags can nest deeper than the call stack would go. */
export function elementsNamed(roots: readonly Node[], name: string): Element[] {
  const found: Element[] = [];
  const waiting = roots.toReversed();
  for (let node = waiting.pop(); node; node = waiting.pop()) {
    if (!isElement(node)) continue;
    if (node.name === name) found.push(node);
    for (let index = node.children.length - 1; index >= 0; index--) waiting.push(node.children[index]);
  }
  return found;
}

/** The rows of a table in their groups, as a browser orders them: head, bodies, foot. */
export function rowGroupsOf(table: Element): Element[][] {
  const groups = ['thead', 'tbody', 'tfoot'].flatMap((name) => childrenNamed(table, name));
  return groups.map((group) => childrenNamed(group, 'tr'));
}

export function cellsOf(row: Element): Element[] {
  return childrenNamed(row, 'td', 'th');
}
