import { readdirSync, readFileSync } from 'node:fs';

/** A fenced block. After its language may come `no-run`, or the path of the file that it shows. */
export interface Block {
  page: string;
  /** `docs/sdk.md:12`. */
  place: string;
  language: string;
  mark?: string;
  code: string;
}

const FENCE = /^```(\S*)(?: (\S+))?\n(.*?)^```$/gms;
const paths = ['README.md', ...readdirSync('docs').flatMap((name) => (name.endsWith('.md') ? [`docs/${name}`] : []))];

export const PAGES = new Map(paths.map((path) => [path, readFileSync(path, 'utf8')]));

export const BLOCKS: Block[] = [...PAGES].flatMap(([page, text]) =>
  [...text.matchAll(FENCE)].map(({ 1: language, 2: mark, 3: code, index }) => ({
    page,
    place: `${page}:${text.slice(0, index).split('\n').length}`,
    language,
    mark,
    code,
  })),
);

export function proseOf(text: string) {
  return text.replace(FENCE, '');
}

/** The lines of a shell block that call Decant, from the word after `decant` on. */
export function commandsIn({ language, code }: Block) {
  if (language !== 'sh') return [];
  return [...code.replaceAll('\\\n', '').matchAll(/^(?:\w+=\S+ |npx )?decant (.*?)(?: +#.*)?$/gm)].map(
    ([, line]) => line,
  );
}

/** The arguments of such a line, up to any redirection. The manual quotes only with single quotes. */
export function argumentsOf(line: string) {
  const words = line.match(/(?:'[^']*'|\S)+/g);
  const end = words.findIndex((word) => /^[>|&]/.test(word));
  return words.slice(0, end < 0 ? undefined : end).map((word) => word.replaceAll("'", ''));
}
