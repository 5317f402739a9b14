const CHARACTERS: Readonly<Record<string, string>> = { amp: '&', lt: '<', gt: '>', quot: '"', apos: "'" };
const ENTITIES: Readonly<Record<string, string>> = { '&': '&amp;', '<': '&lt;', '>': '&gt;', '"': '&quot;' };
const LAST_CODE_POINT = 0x10ffff;
/** What XML can't hold or would change, and an underscore that would be taken for the start of an escape. */
const UNSAFE = /[^\t\n\x20-\ufffd]|_(?=x[\da-fA-F]{4})/g;
const NEEDS_CARE = /[^\x20-\ufffd]|[&<>"]|_x/;

export function unescapeXml(text: string): string {
  if (!text.includes('&')) return text;
  return text.replace(/&(?:(amp|lt|gt|quot|apos)|#(\d+|x[\da-fA-F]+));/g, (whole, name?: string, digits?: string) => {
    if (name) return CHARACTERS[name];
    const code = Number(`0${digits}`);
    return code <= LAST_CODE_POINT ? String.fromCodePoint(code) : whole;
  });
}

export function escapeXml(text: string): string {
  return text.replace(/[&<>"]/g, (character) => ENTITIES[character]);
}

/** Undoes the `_x000D_` escapes of Office Open XML. */
export function unescapeOffice(text: string): string {
  return text.replace(/_x([\da-fA-F]{4})_/g, (_, hex: string) => String.fromCharCode(Number.parseInt(hex, 16)));
}

/** Any text, ready to be put in an Office Open XML document. */
export function escapeOffice(text: string): string {
  if (!NEEDS_CARE.test(text)) return text;
  const hexOf = (character: string): string => character.charCodeAt(0).toString(16).toUpperCase().padStart(4, '0');
  return escapeXml(text.replace(UNSAFE, (character) => `_x${hexOf(character)}_`));
}
