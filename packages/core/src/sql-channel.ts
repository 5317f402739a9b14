import { channel } from 'node:diagnostics_channel';

export interface SqlMessage {
  /** The kind of store, such as `PostgreSQL`. */
  readonly store: string;
  /** Without bound values, rows or passwords, and shortened if it is long. */
  readonly sql: string;
}

/** Gets a `SqlMessage` just before each statement runs, in the async context of whatever caused it. */
export const sqlChannel = channel('decant:sql');

const LONGEST_SQL = 2000;
/** Ten or more in a row, as an `IN` list has. */
const PLACEHOLDERS = /(\?|\$\d+)(?:, ?(?:\?|\$\d+)){8,}, ?(\?|\$\d+)/g;
/** The closing quote may have been cut off. */
const QUOTED = String.raw`(?:E?'(?:[^'\\]|\\.|'')*'?|"(?:[^"\\]|\\.|"")*"?|\$\w*\$.*?(?:\$\w*\$|$))`;
const SECRETS = [
  new RegExp(String.raw`(password(?:\s+for\s+\S+)?(?:\s*[=(]\s*|\s+|(?=')))${QUOTED}`, 'gis'),
  new RegExp(String.raw`(\bidentified\s+(?:(?:with|via)\s+\S+\s+)?(?:by|as|using)\s+)${QUOTED}`, 'gis'),
  /(\bpassword=)[^\s'";&?$][^\s'";&]*/gi,
  /(:\/\/[^\s:/']*:)[^\s']*(?=@)/g,
];

/** Tells the subscribers of the `decant:sql` diagnostics channel of a statement, with any password hidden. */
export function publishSql(store: string, statement: string): void {
  if (!sqlChannel.hasSubscribers) return;
  const folded = statement.replace(PLACEHOLDERS, '$1, …, $2').trim();
  // Secrets are looked for a little past the cut, so that one which straddles it is recognised.
  const safe = SECRETS.reduce((text, secret) => text.replace(secret, '$1***'), folded.slice(0, 2 * LONGEST_SQL));
  const sql = folded.length > LONGEST_SQL ? `${safe.slice(0, LONGEST_SQL).toWellFormed()}…` : safe;
  sqlChannel.publish({ store, sql } satisfies SqlMessage);
}
