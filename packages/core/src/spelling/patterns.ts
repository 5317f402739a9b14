// Reads and writes dates and times by strptime pattern, as Table Schema spells them.
import { RunError } from '../errors.ts';
import { quote } from '../wording.ts';
import { fullYear, isoClock, isoDate, isoZone, MONTHS, monthNumber, pad, WEEKDAYS, ZONE } from './time-parts.ts';

const DIRECTIVES: Readonly<Record<string, string>> = {
  Y: String.raw`(?<year>\d{4})`,
  y: String.raw`(?<shortYear>\d\d)`,
  m: String.raw`(?<month>\d\d?)`,
  b: '(?<month>[a-z]{3,9})',
  B: '(?<month>[a-z]{3,9})',
  d: String.raw`(?<day>\d\d?)(?:st|nd|rd|th)?`,
  a: '[a-z]{3,9}',
  A: '[a-z]{3,9}',
  H: String.raw`(?<hour>\d\d?)`,
  I: String.raw`(?<hour>\d\d?)`,
  M: String.raw`(?<minute>\d\d)`,
  S: String.raw`(?<second>\d\d)`,
  f: String.raw`(?<fraction>\d+)`,
  p: String.raw`(?<meridiem>[ap]\.?m\.?)`,
  z: `(?<zone>${ZONE})`,
  Z: `(?<zone>${ZONE})`,
  '%': '%',
};

function compile(pattern: string): RegExp {
  const invalid = (): RunError =>
    new RunError('INVALID_OPTION', `${quote(pattern)} is not a date format.`, {
      hint: `Use dmy, mdy, or a pattern with each of %${Object.keys(DIRECTIVES).slice(0, -1).join(' %')} at most once.`,
    });
  const source = pattern.replace(/%-?(.?)|\s+|[^\w]/gs, (text, code?: string) => {
    if (code === undefined) return text.trim() ? `\\u${pad16(text)}` : String.raw`\s+`;
    if (!Object.hasOwn(DIRECTIVES, code)) throw invalid();
    return DIRECTIVES[code];
  });
  const groups = source.match(/\?<\w+>/g) ?? [];
  if (!/%-?[YyHI]/.test(pattern) || new Set(groups).size < groups.length) throw invalid();
  return new RegExp(`^${source}$`, 'i');
}

function pad16(character: string): string {
  return character.charCodeAt(0).toString(16).padStart(4, '0');
}

/** Makes a function that gives ISO text for what matches the pattern. A day or month left out is the first. */
export function patternReader(pattern: string): (text: string) => string | undefined {
  const expression = compile(pattern);
  return (text) => {
    const parts = expression.exec(text)?.groups;
    if (!parts) return undefined;
    const clock = parts.hour ? isoClock(parts) : '';
    if (!parts.year && !parts.shortYear) return clock;
    const year = parts.year ? Number(parts.year) : fullYear(Number(parts.shortYear));
    const date = isoDate(year, monthNumber(parts.month ?? '1'), Number(parts.day ?? 1));
    const zone = parts.zone ? isoZone(parts.zone) : '';
    if (!date || clock === undefined || zone === undefined) return undefined;
    return clock ? `${date}T${clock}${zone}` : date;
  };
}

const ISO = /^(?:(\d{4})-(\d\d)-(\d\d))?T?(?:(\d\d):(\d\d):(\d\d)(?:\.(\d+))?)?(.*)$/;

/** Writes ISO text by a pattern. Whatever the pattern has no place for is left out. */
export function formatTime(iso: string, pattern: string): string {
  const [, Y = '', m = '', d = '', H = '00', M = '00', S = '00', f = '0', z = ''] = ISO.exec(iso) ?? [];
  const B = MONTHS[Number(m) - 1] ?? '';
  const A = WEEKDAYS[new Date(`${Y}-${m}-${d}T00:00:00Z`).getUTCDay()] ?? '';
  const twelveHours = { I: pad(Number(H) % 12 || 12), p: Number(H) < 12 ? 'AM' : 'PM' };
  const names = { B, b: B.slice(0, 3), A, a: A.slice(0, 3) };
  const parts: Record<string, string> = { Y, y: Y.slice(2), m, d, H, M, S, f, z, Z: z, ...twelveHours, ...names };
  return pattern.replace(/%-?(.)/g, (_, code: string) => parts[code] ?? code);
}
