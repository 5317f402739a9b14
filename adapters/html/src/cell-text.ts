import { LIMITS, nestedTooDeep } from '@decant/core';
import { type Element, elementsNamed, isElement, type Node } from './nodes.ts';

const UNSEEN = new Set(['script', 'style', 'template', 'noscript']);
const BLOCK = /^(p|div|li|[uod]l|d[td]|h[1-6r]|tr|table|caption|blockquote|pre|section|address|figure|details)$/;
const STRUCK = /^(s|del|strike)$/;
const MARKS: Readonly<Record<string, string>> = { sup: '^', sub: '_' };
const COLLAPSIBLE = /[ \t\n\f\r]{2,}|[\t\n\f\r]/g;

function isHidden({ name, attribs }: Element): boolean {
  return (
    UNSEEN.has(name) || 'hidden' in attribs || /display\s*:\s*none|visibility\s*:\s*hidden/i.test(attribs.style ?? '')
  );
}

/** Markup inside it is taken to hold some, which spares a second walk. */
function hasDigits({ children }: Element): boolean {
  return children.some((child) => (child.type === 'text' ? /\d/.test(child.data) : isElement(child)));
}

/** What a form control shows. */
function controlText(element: Element): string | undefined {
  const { name, attribs } = element;
  if (name === 'select') {
    const options = elementsNamed(element.children, 'option');
    const chosen = options.filter((option) => 'selected' in option.attribs);
    return (chosen.length > 0 ? chosen : options.slice(0, 1)).map(shownText).join(', ');
  }
  if (name !== 'input') return undefined;
  if (/^(checkbox|radio)$/i.test(attribs.type ?? '')) return String('checked' in attribs);
  return /^(hidden|password)$/i.test(attribs.type ?? '') ? '' : attribs.value;
}

/** The text that a browser shows for a cell: spaces collapsed, a line for each `<br>` or block, hidden parts left out. */
export function shownText(cell: Element): string {
  const [first] = cell.children;
  if (cell.children.length === 1 && first.type === 'text') return first.data.replace(COLLAPSIBLE, ' ').trim();
  let text = '';
  // Kept apart, because looking at the end of the text would copy all of it.
  let last = '\n';
  let isSpaceDue = false;
  /** What goes before the next words, if they are a number. */
  let mark = '';
  const pictures: string[] = [];
  const put = (characters: string): void => {
    text += characters;
    last = characters.at(-1) ?? last;
  };
  const endLine = (): void => put(last === '\n' ? '' : '\n');
  const add = (words: string): void => {
    if (mark && /^[-−]?\d/.test(words)) put(mark);
    put(isSpaceDue && last !== '\n' ? ` ${words}` : words);
    [isSpaceDue, mark] = [false, ''];
  };
  const addCollapsed = (data: string): void => {
    const collapsed = data.replace(COLLAPSIBLE, ' ');
    const words = collapsed.replace(/^ | $/g, '');
    isSpaceDue ||= collapsed.startsWith(' ');
    if (words) add(words);
    isSpaceDue ||= collapsed.endsWith(' ');
  };
  const visit = (node: Node, depth: number, isPreformatted: boolean): void => {
    if (node.type === 'text') (isPreformatted ? add : addCollapsed)(node.data);
    if (!isElement(node) || isHidden(node)) return;
    if (depth > LIMITS.depth) throw nestedTooDeep();
    const shown = controlText(node);
    if (shown !== undefined) {
      addCollapsed(shown);
      return;
    }
    if (node.name === 'img' && node.attribs.alt) pictures.push(node.attribs.alt);
    // A price that is struck out must not run into the one after it.
    const isBlock = BLOCK.test(node.name) || (STRUCK.test(node.name) && hasDigits(node));
    if (node.name === 'br') put('\n');
    if (isBlock) endLine();
    // Run together, 10² or a figure with a footnote would read as another number.
    const isMarked = Object.hasOwn(MARKS, node.name) && !isSpaceDue && /\d/.test(last);
    if (isMarked) mark = MARKS[node.name];
    if (node.name === 'td' || node.name === 'th') isSpaceDue = true;
    for (const child of node.children) visit(child, depth + 1, isPreformatted || node.name === 'pre');
    if (isMarked) mark = '';
    if (isBlock) endLine();
  };
  for (const child of cell.children) visit(child, 0, false);
  // Beside text, a picture is an ornament such as a flag. Alone, it is the value.
  return text.trim() || pictures.join(' ').trim();
}

/** The text of a cell that Decant wrote, in which every space counts. One that was given markup since is as shown. */
export function exactText(cell: Element): string {
  const [first] = cell.children;
  if (cell.children.length === 1 && first.type === 'text') return first.data;
  if (cell.children.some(isElement)) return shownText(cell);
  return cell.children.map((node) => (node.type === 'text' ? node.data : '')).join('');
}
