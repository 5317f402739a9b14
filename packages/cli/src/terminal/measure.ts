/** Measures and cuts text by the columns that it takes on a terminal. */
export interface Ruler {
  widthOf(text: string): number;
  cut(text: string, width: number): string;
}

/** Every character up to here that can be printed takes one column, but for the soft hyphen. */
const NARROW = /^[\x20-\xac\xae-\u02ff\u2581-\u2588≈…]*$/;

/** Loads the tables of wide characters only if these texts need them: that takes longer than most previews. */
export async function rulerFor(texts: readonly string[]): Promise<Ruler> {
  const isNarrow = texts.every((text) => NARROW.test(text));
  const widthOf = isNarrow ? (text: string): number => text.length : (await import('string-width')).default;
  const split = (text: string): string[] =>
    isNarrow ? [...text] : Array.from(new Intl.Segmenter().segment(text), ({ segment }) => segment);
  return {
    widthOf,
    cut(text, width) {
      if (widthOf(text) <= width) return text;
      let left = width - 1;
      const fitting = split(text).filter((character) => {
        left -= widthOf(character);
        return left >= 0;
      });
      return `${fitting.join('')}…`;
    },
  };
}
