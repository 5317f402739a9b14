// SQLite keeps a table's CREATE statement as it was written, and only there are its comments and collations.

const TOKEN =
  /--[^\n]*|\/\*.*?(?:\*\/|$)|"(?:[^"]|"")*"|'(?:[^']|'')*'|`(?:[^`]|``)*`|\[[^\]]*\]|[\w$\u0080-\uffff]+|\S/gs;
const CONSTRAINT_WORD = /^(CONSTRAINT|PRIMARY|NOT|NULL|UNIQUE|CHECK|DEFAULT|COLLATE|REFERENCES|GENERATED|AS)$/i;

interface Token {
  readonly text: string;
  readonly start: number;
  readonly depth: number;
}

/** A column's part of a CREATE TABLE statement. The numbers are offsets into the statement. */
export interface ColumnDefinition {
  readonly nameEnd: number;
  readonly typeEnd: number;
  readonly end: number;
  readonly comments: string;
  readonly collation: string | undefined;
}

function isComment({ text }: Token): boolean {
  return text.startsWith('--') || text.startsWith('/*');
}

function tokensOf(sql: string): Token[] {
  let depth = 0;
  return [...sql.matchAll(TOKEN)].map(({ 0: text, index: start }) => {
    if (text === ')') depth--;
    return { text, start, depth: text === '(' ? depth++ : depth };
  });
}

function definitionOf(tokens: readonly Token[], end: number): ColumnDefinition {
  const words = tokens.filter((token) => !isComment(token));
  const endOf = (token: Token | undefined): number => (token ? token.start + token.text.length : end);
  const constraint = words.findIndex(
    ({ text, depth }, index) => index > 0 && depth === 1 && CONSTRAINT_WORD.test(text),
  );
  const collate = words.findIndex(({ text, depth }) => depth === 1 && text.toUpperCase() === 'COLLATE');
  return {
    nameEnd: endOf(words[0]),
    typeEnd: endOf(words.at(constraint < 0 ? -1 : constraint - 1)),
    end,
    comments: tokens
      .filter(isComment)
      .map(({ text }) => text)
      .join(' '),
    collation: collate < 0 ? undefined : ` COLLATE ${words[collate + 1].text}`,
  };
}

/** Where the list of columns opens, and its items in order. Table constraints come after the last column. */
export function parseCreateTable(sql: string): { bodyStart: number; columns: ColumnDefinition[] } {
  const tokens = tokensOf(sql);
  const opening = tokens.findIndex(({ text }) => text === '(');
  const columns: ColumnDefinition[] = [];
  let item: Token[] = [];
  for (const token of opening < 0 ? [] : tokens.slice(opening + 1)) {
    if (token.depth === 0 || (token.depth === 1 && token.text === ',')) {
      columns.push(definitionOf(item, token.start));
      item = [];
    } else item.push(token);
    if (token.depth === 0) break;
  }
  return { bodyStart: tokens[opening]?.start ?? 0, columns };
}

/** Whether the statement has these keywords in a row, outside its names, strings and comments. */
export function hasKeywords(sql: string, keywords: string): boolean {
  const words = tokensOf(sql).filter((token) => !isComment(token));
  return ` ${words.map(({ text }) => (/^\w+$/.test(text) ? text.toUpperCase() : '.')).join(' ')} `.includes(
    ` ${keywords} `,
  );
}
