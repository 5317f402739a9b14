import { type Dialect, type Notify, quote as quoted, type ReadRequest, RunError } from '@decant/core';
import { firstBytes, type TextSource } from '@decant/io';
import { sniffDelimiter, tryDelimiter } from './sniff-delimiter.ts';
import type { Stretch } from './splitter.ts';
import { type Sample, steadiness, type Trial, type TrialCell } from './trial.ts';

const SAMPLE_SIZES = [32 * 1024, 256 * 1024, 2048 * 1024];
const ENOUGH_LINES = 20;
const SEPARATOR_LINE = /^"?sep=(.)"?\1*(?:\r\n?|\n)/i;
const NAMED_MARKS = new Map(
  Object.entries({ none: '', tab: '\t', '\\t': '\t', comma: ',', semicolon: ';', pipe: '|', space: ' ' }),
);

export interface Sniffed {
  readonly dialect: Dialect;
  /** The text after any `sep=` line. */
  readonly stretch: Stretch;
  readonly quotesEveryCell: boolean;
}

/** A delimiter, quote or escape as the user gave it, perhaps by name. */
export function markFrom(option: string, text: string | undefined): string | undefined {
  const mark = text === undefined ? undefined : (NAMED_MARKS.get(text) ?? text);
  if (mark === undefined || !(/[\r\n]/.test(mark) || (option === 'delimiter' ? mark.includes('"') : mark.length > 1)))
    return mark;
  throw new RunError('INVALID_OPTION', `${quoted(mark)} can't be the ${option}.`);
}

async function sampleOf(text: TextSource): Promise<Sample> {
  let sample: Sample = { text: '', isComplete: true };
  for (const size of SAMPLE_SIZES) {
    const bytes = await firstBytes(text, size);
    sample = { text: bytes.toString(), isComplete: bytes.length < size };
    if (sample.isComplete || sample.text.split(/[\r\n]+/, ENOUGH_LINES).length === ENOUGH_LINES) break;
  }
  return /[\r\n]/.test(sample.text) ? sample : { ...sample, isComplete: true };
}

function faultsOf({ rows, width, unclosed, strays }: Trial): number {
  return unclosed + strays + rows.filter((cells) => cells.length !== Math.max(1, width)).length;
}

/** The sample with its escapes blanked out, if reading `\"` as a quote inside a cell fits it better. */
function withoutBackslashes(sample: Sample, trial: (sample: Sample) => Trial, quote: string): Sample | undefined {
  if (!quote || !sample.text.includes(`\\${quote}`)) return undefined;
  const blanked = { ...sample, text: sample.text.replace(/\\[\\"']/g, '__') };
  return faultsOf(trial(blanked)) < faultsOf(trial(sample)) ? blanked : undefined;
}

function sniffQuote(sample: Sample, delimiter: string, notify: Notify): string {
  if (delimiter !== '\t' && !sample.text.includes("'")) return '"';
  const double = tryDelimiter(sample, delimiter, '"', true);
  const quotedRows = ({ rows }: Trial): number => rows.filter((cells) => cells.some((cell) => cell.isQuoted)).length;
  if (delimiter === '\t' && double.unclosed > 0 && double.strays > 0) {
    // Many writers of tab-separated text never quote, so a cell may simply start with a quote.
    if (faultsOf(tryDelimiter(sample, delimiter, '', false)) === 0) return '';
  }
  const swallowsRows = ({ text }: TrialCell): boolean => /\n.*\t/.test(text);
  if (
    delimiter === '\t' &&
    double.rows.flat().some(swallowsRows) &&
    faultsOf(tryDelimiter(sample, delimiter, '', false)) === 0
  ) {
    const message =
      'A quoted cell holds lines that look like whole rows. If quotes are ordinary text here, use --quote none.';
    notify({ code: 'QUOTES_DOUBTFUL', message });
  }
  if (quotedRows(double) > 0 || !sample.text.includes("'")) return '"';
  const single = tryDelimiter(sample, delimiter, "'", true);
  const isHabit = quotedRows(single) > 1 && quotedRows(single) >= single.rows.length * 0.6;
  const mendsRows = quotedRows(single) > 0 && steadiness(single) > steadiness(double);
  return single.unclosed + single.strays === 0 && (isHabit || mendsRows) ? "'" : '"';
}

/** Spaces after delimiters are layout if nearly every cell has them, or if they hide a cell's opening quote. */
function hasInitialSpaces(sample: Sample, delimiter: string, quote: string): boolean {
  if (delimiter === ' ') return true;
  if (!delimiter || !sample.text.includes(`${delimiter} `)) return false;
  const plain = tryDelimiter(sample, delimiter, quote, false);
  const cells = plain.rows.flatMap((row) => row.slice(1)).filter(({ text }) => text !== '');
  const spaced = cells.filter(({ text, isQuoted }) => !isQuoted && text.startsWith(' '));
  const hidesQuote = spaced.some(({ text }) => quote !== '' && text.trimStart().startsWith(quote));
  if (spaced.length >= cells.length * (hidesQuote ? 0.3 : 0.95) && cells.length > 0) return true;
  return hidesQuote && faultsOf(tryDelimiter(sample, delimiter, quote, true)) < faultsOf(plain);
}

/** Finds how a text is delimited, from its start. Whatever the options say is taken as given. */
export async function sniff(text: TextSource, options: ReadRequest, preferred: string): Promise<Sniffed> {
  const whole = await sampleOf(text);
  const [separatorLine = '', announced] = SEPARATOR_LINE.exec(whole.text) ?? [];
  const sample = { ...whole, text: whole.text.slice(separatorLine.length) };
  const givenQuote = markFrom('quote', options.quote);
  const trialQuote = Buffer.byteLength(givenQuote ?? '"') > 1 ? '' : (givenQuote ?? '"');
  const delimiter =
    markFrom('delimiter', options.delimiter) ??
    announced ??
    sniffDelimiter(sample, trialQuote, preferred, options.notify);
  const quote = givenQuote ?? sniffQuote(sample, delimiter, options.notify);
  const unescaped = withoutBackslashes(sample, (some) => tryDelimiter(some, delimiter, quote, true), quote);
  const skipInitialSpace = options.skipInitialSpace ?? hasInitialSpaces(unescaped ?? sample, delimiter, quote);
  const { rows } = tryDelimiter(unescaped ?? sample, delimiter, quote, skipInitialSpace);
  return {
    dialect: {
      delimiter,
      quote,
      escape: markFrom('escape', options.escape) ?? (unescaped ? '\\' : quote),
      lineEnd: /\r\n?|\n/.exec(sample.text.replace(/"[^"]*"/g, ''))?.[0] ?? '\n',
      skipInitialSpace,
      ...(options.comment && { comment: options.comment }),
      encoding: text.encoding,
      byteOrderMark: text.byteOrderMark,
    },
    stretch: { start: Buffer.byteLength(separatorLine), line: separatorLine ? 2 : 1 },
    quotesEveryCell: rows.length > 0 && rows.every((cells) => cells.every((cell) => cell.isQuoted)),
  };
}
