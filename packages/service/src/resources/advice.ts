// Messages advise flags of the command line. A client of the API has corrections instead.
import type { Corrections } from './shapes.ts';

const CORRECTIONS: Readonly<Record<string, keyof Corrections>> = {
  format: 'format',
  encoding: 'encoding',
  delimiter: 'delimiter',
  quote: 'quote',
  header: 'header',
  range: 'range',
  type: 'types',
  null: 'nulls',
  'pad-short-rows': 'padShortRows',
  expand: 'expand',
};

/** Quoted text is the file's own, and stays. */
const QUOTED_OR_FLAG = new RegExp(
  String.raw`"(?:[^"\\]|\\.)*"|(?<=^| )--(${Object.keys(CORRECTIONS).join('|')})(?![\w-])`,
  'g',
);
const OR_ANOTHER_FORMAT = /Use --(limit|select), or another format\.$/;
/** A last sentence whose advice no request can follow. */
const WITHOUT_CORRECTION = /(^| )[A-Z][^".]* --(select|rename|keep-blank-rows)\b[^".]*\.$/;

function inApiWords(text: string): string {
  return text
    .replace(OR_ANOTHER_FORMAT, 'Use another format.')
    .replace(WITHOUT_CORRECTION, '')
    .replace(QUOTED_OR_FLAG, (found, flag?: string) => (flag ? `\`${CORRECTIONS[flag]}\`` : found));
}

/** A notice, a bad row or an error, naming corrections in place of flags. */
export function withApiAdvice<Told extends { readonly message?: string; readonly hint?: string }>(told: Told): Told {
  const { message, hint } = told;
  return { ...told, message: message && inApiWords(message), hint: hint && inApiWords(hint) };
}
