export type Child = Node | string | false | null | undefined | readonly Child[];
type Attributes = Readonly<Record<string, string | number | boolean | undefined>>;

function nodesOf(child: Child): (Node | string)[] {
  if (typeof child === 'string' || child instanceof Node) return [child];
  return child ? child.flatMap(nodesOf) : [];
}

function built<T extends Element>(element: T, attributes: Attributes, children: Child): T {
  for (const [name, value] of Object.entries(attributes)) {
    if (value !== undefined && value !== false) element.setAttribute(name, String(value));
  }
  for (const node of nodesOf(children)) element.append(node);
  return element;
}

/** An element. Strings among its children become text, never markup. */
export function h<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  attributes: Attributes = {},
  ...children: Child[]
): HTMLElementTagNameMap[Tag] {
  return built(document.createElement(tag), attributes, children);
}

export function svg(tag: keyof SVGElementTagNameMap, attributes: Attributes, ...children: Child[]): SVGElement {
  return built(document.createElementNS('http://www.w3.org/2000/svg', tag), attributes, children);
}

/** Replaces what is in a region. The focus moves to the new element with the same id. */
export function fill(region: Element, ...children: Child[]): void {
  const focused = region.contains(document.activeElement) ? document.activeElement?.id : undefined;
  region.replaceChildren();
  built(region, {}, children);
  if (focused) (document.getElementById(focused) ?? region.closest('main'))?.focus({ preventScroll: true });
}

/** Calls `draw` only when the data differs from the last, so that polling disturbs no selection or scrolling. */
export function onChange<T>(draw: (data: T) => void): (data: T) => void {
  let last: string | undefined;
  return (data) => {
    const text = JSON.stringify([data]);
    if (text !== last) draw(data);
    last = text;
  };
}
