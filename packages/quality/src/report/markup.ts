import { printable } from '@decant/core';

/** Text that is already markup. Anything else that goes into a page is escaped. */
export class Markup {
  readonly text: string;

  constructor(text: string) {
    this.text = text;
  }
}

export type Content = Markup | string | number | false | null | undefined | readonly Content[];

function textOfContent(content: Content): string {
  if (content instanceof Markup) return content.text;
  if (Array.isArray(content)) return content.map(textOfContent).join('');
  if (content === false || content === null || content === undefined) return '';
  // XML allows neither control characters nor the last two code points of a plane.
  const text = printable(String(content).toWellFormed(), '\n').replace(/[\ufffe\uffff]/g, '\ufffd');
  return text.replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);
}

/** A template for HTML or XML in which every value stays text. */
export function markup(parts: TemplateStringsArray, ...contents: readonly Content[]): Markup {
  return new Markup(parts.map((part, index) => part.replace(/\n\s+/g, '\n') + textOfContent(contents[index])).join(''));
}
