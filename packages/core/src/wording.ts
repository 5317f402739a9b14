// How messages show text and counts.

const LONGEST_QUOTE = 60;

/** Text from the data, in quotes and short enough for a message. */
export function quote(text: string): string {
  return JSON.stringify(text.length > LONGEST_QUOTE ? `${text.slice(0, LONGEST_QUOTE)}…` : text);
}

/** Text as one word of a command that a hint suggests. */
export function shellWord(text: string): string {
  return /^\w[\w.:=/#@-]*$/.test(text) ? text : `'${text.replaceAll("'", "'\\''")}'`;
}

/** `2,000`. */
export function grouped(count: number | bigint): string {
  return String(count).replace(/\B(?=(\d{3})+$)/g, ',');
}

/** `1 row`, `2,000 rows`. */
export function counted(count: number, noun: string): string {
  return `${grouped(count)} ${noun}${count === 1 ? '' : 's'}`;
}
