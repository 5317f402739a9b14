import { extensionOf, formatOfName } from '@decant/io';

const LONGEST = 150;

/** A client's file name as a label: no folders, and no characters that hide or reorder text. It is never a path. */
export function cleanName(name: string): string {
  const last = name.slice(Math.max(name.lastIndexOf('/'), name.lastIndexOf('\\')) + 1);
  const visible = last.replace(/[\p{Cc}\p{Bidi_Control}]/gu, '').trim();
  // Its end is kept, for the extension.
  return visible.slice(-LONGEST).toWellFormed() || 'data';
}

/** The last part of a URL may be a token, so it names the file only if it has a data file's extension. */
export function remoteName(name: string): string {
  const isFileName = formatOfName(name) !== undefined || extensionOf(name).toLowerCase() === '.txt';
  return isFileName && !/[;=]/.test(name) ? cleanName(name) : 'data';
}

/** A Content-Disposition header, by RFC 6266. */
export function attachment(name: string): string {
  const encoded = encodeURIComponent(name).replace(/['()*]/g, (sign) => `%${sign.charCodeAt(0).toString(16)}`);
  return `attachment; filename="${name.replace(/[^\w .-]/g, '_')}"; filename*=UTF-8''${encoded}`;
}
