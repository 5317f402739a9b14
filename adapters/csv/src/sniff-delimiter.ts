import { isTyped, kindOfText, type Notify, quote as quoted } from '@decant/core';
import { neatness, type Sample, steadiness, type Trial, tryDialect } from './trial.ts';

/** How likely each is before anything has been seen. */
const COMMON = new Map([
  [',', 1],
  [';', 0.99],
  ['\t', 1.05],
  ['|', 0.95],
  ['\x01', 1.2],
  ['\x1f', 1.2],
]);
/** These are common inside values too, so they count only if every row agrees. */
const RARE = ['~', '^', '#', ':', '§', '¦', ' '];
const FULL_HEADER_BONUS = 1.15;
const LEAST_STEADINESS = 0.45;
/** A delimiter that scores this share of the winner's could as well be the right one. */
const CLOSE_CALL = 0.85;

function linesOf({ text, isComplete }: Sample): string[] {
  const lines = text.split(/\r\n?|\n/, 200);
  return (isComplete ? lines : lines.slice(0, -1)).map((line) => line.trim()).filter(Boolean);
}

export function tryDelimiter(sample: Sample, delimiter: string, quote: string, skipInitialSpace: boolean): Trial {
  if (Buffer.byteLength(delimiter) <= 1) return tryDialect(sample, { delimiter, quote, skipInitialSpace });
  return tryDialect(
    { ...sample, text: sample.text.replaceAll(delimiter, '\x1e') },
    { delimiter: '\x1e', quote, skipInitialSpace },
  );
}

function isNumbers(trial: Trial, column: number): boolean {
  return trial.rows.slice(1, 30).every((cells) => isTyped(kindOfText(cells[column]?.text.trim() ?? '')));
}

function supportsRare(trial: Trial, delimiter: string): boolean {
  const { rows, width } = trial;
  const hasInnerQuotes = (cells: Trial['rows'][number]): boolean => cells.slice(1).some((cell) => cell.isQuoted);
  if (rows.length < 2 || width < 2) return false;
  if (hasInnerQuotes(rows[0]) && rows.filter(hasInnerQuotes).length > rows.length * 0.8) return true;
  if (rows[0].length !== width || steadiness(trial) < 0.95) return false;
  if (delimiter === ' ') return rows.length > 2 && rows[0].some((_, column) => isNumbers(trial, column));
  return delimiter !== ':' || !rows.some((cells) => cells[1]?.text.startsWith('//'));
}

/** One word above lines that all hold lists, or names such as "Lee, Ann", heads a single column; it is not a title. */
function isColumnOfLists({ rows }: Trial, delimiter: string, sample: Sample): boolean {
  const [first, ...rest] = rows;
  if (first.length > 1 || delimiter === '\t' || /\s.*\s/.test(first[0].text) || /^.*(\r?\n){2}/.test(sample.text))
    return false;
  const cells = rest.slice(0, 30).flat();
  if (cells.some(({ text, isQuoted }) => isQuoted || isTyped(kindOfText(text.trim())))) return false;
  return delimiter !== ',' || !/,\S/.test(sample.text);
}

/** The delimiter that makes the best table of a sample, `preferred` if none does, or '' if commas are part of the values. */
export function sniffDelimiter(sample: Sample, quote: string, preferred: string, notify: Notify): string {
  const [first = '', ...rest] = linesOf(sample);
  const isValues =
    rest.length > 0 && rest.slice(0, 50).every((line) => isTyped(kindOfText(line)) || kindOfText(line) === 'marker');
  // Under a header of one cell, 1,5 is a number and not two.
  if (isValues && !first.includes(',') && rest.some((line) => line.includes(','))) return '';

  let best = { delimiter: preferred, score: 0 };
  const scores = new Map<string, number>();
  for (const delimiter of [...COMMON.keys(), ...(isValues ? [] : RARE)]) {
    if (!sample.text.includes(delimiter)) continue;
    const prior = (COMMON.get(delimiter) ?? (delimiter === ' ' ? 0.5 : 0.75)) * (delimiter === preferred ? 1.05 : 1);
    // A rare one that could not win even with a perfect table is not worth a trial.
    if (!COMMON.has(delimiter) && prior * FULL_HEADER_BONUS <= best.score) continue;
    const trial = tryDelimiter(sample, delimiter, quote, true);
    const steady = steadiness(trial);
    if (COMMON.has(delimiter) ? steady < LEAST_STEADINESS : !supportsRare(trial, delimiter)) continue;
    if (isColumnOfLists(trial, delimiter, sample)) {
      if (delimiter === preferred && best.score === 0) best = { delimiter: '', score: 0.01 };
      continue;
    }
    const headerBonus = trial.rows[0].length === trial.width ? FULL_HEADER_BONUS : trial.rows[0].length > 1 ? 1.05 : 1;
    const score = steady * neatness(trial) * prior * headerBonus * (1 - 0.1 / trial.width);
    if (COMMON.has(delimiter)) scores.set(delimiter, score);
    if (score > best.score) best = { delimiter, score };
  }
  const [rival] =
    [...scores].find(([other, score]) => other !== best.delimiter && score >= best.score * CLOSE_CALL) ?? [];
  if (rival !== undefined) {
    const message = `Cells are split at ${quoted(best.delimiter)}, but ${quoted(rival)} fits nearly as well. To choose, use --delimiter.`;
    notify({ code: 'DELIMITER_DOUBTFUL', message });
  }
  return best.delimiter;
}
