import { literalPattern, wholeMatch } from '../../patterns.ts';

/** For the steps that take any name as a regular expression, unless told not to. It matches as plain text too. */
export function wholeName(name: string, regex = true): string | RegExp {
  return regex && literalPattern(name) !== name ? wholeMatch(name, withNamedGroups(name)) : name;
}

/** Python's `\1` and `\g<name>`, as JavaScript has them. */
export function fromPython(template: string): string {
  return template.replaceAll('$', '$$$$').replace(/\\(\d+)|\\g<(\d+)>|\\g(<\w+>)/g, '$$$1$2$3');
}

/** Python spells a named group in a way of its own. */
function withNamedGroups(pattern: string): string {
  return pattern.replaceAll('(?P<', '(?<');
}

export function expressionOf(pattern: string): RegExp {
  return new RegExp(withNamedGroups(pattern));
}
