/** A regular expression's text that matches just this text. */
export function literalPattern(text: string): string {
  return text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');
}

/** Matches a whole name that is this text, or that fits it if it is a regular expression, as `C++` is not. */
export function wholeMatch(text: string, pattern = text): RegExp {
  try {
    return new RegExp(`^(?:${literalPattern(text)}|${new RegExp(pattern).source})$`);
  } catch {
    return new RegExp(`^${literalPattern(text)}$`);
  }
}
