/** The labels of the settings, by the flags that do the same on the command line. */
export const LABELS = {
  format: 'Format',
  encoding: 'Encoding',
  delimiter: 'Delimiter',
  quote: 'Quote',
  header: 'Header line',
  range: 'Range',
  type: 'Type',
  'pad-short-rows': 'Fill short rows with nulls',
  expand: 'Flatten nested objects',
} as const;

/** Quoted text is the file's own, and stays. */
const QUOTED_OR_FLAG = new RegExp(
  String.raw`"(?:[^"\\]|\\.)*"|(?<= )--(${Object.keys(LABELS).join('|')})(?![\w-])`,
  'g',
);
const WITHOUT_SETTING = /Use --(limit|select), or another format\.$/;

/** A notice or an error, naming the page's settings in place of flags. */
export function inPageWords(message: string): string {
  return message
    .replace(WITHOUT_SETTING, 'Use another format.')
    .replace(QUOTED_OR_FLAG, (text, flag?: keyof typeof LABELS) => (flag ? `“${LABELS[flag]}”` : text));
}
