/** The labels of the settings, by the corrections that they make. */
export const LABELS = {
  format: 'Format',
  encoding: 'Encoding',
  delimiter: 'Delimiter',
  quote: 'Quote',
  header: 'Header line',
  range: 'Range',
  types: 'Type',
  nulls: 'Null markers',
  padShortRows: 'Fill short rows with nulls',
  expand: 'Flatten nested objects',
} as const;

/** Quoted text is the file's own, and stays. */
const QUOTED_OR_CORRECTION = new RegExp(String.raw`"(?:[^"\\]|\\.)*"|\`(${Object.keys(LABELS).join('|')})\``, 'g');

/** A notice or an error, naming the page's settings in place of corrections. */
export function inPageWords(message: string): string {
  return message.replace(QUOTED_OR_CORRECTION, (text, name?: keyof typeof LABELS) =>
    name ? `“${LABELS[name]}”` : text,
  );
}
