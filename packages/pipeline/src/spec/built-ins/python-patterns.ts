import { expressionOf } from './shapes.ts';

/** For the steps that take any name as a regular expression, unless told not to. It matches as plain text too. */
export function wholeName(name: string, regex = true): string | RegExp {
  const literal = name.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');
  return regex && literal !== name ? expressionOf(`^(?:${name}|${literal})$`) : name;
}

/** Python's `\1` and `\g<name>`, as JavaScript has them. */
export function fromPython(template: string): string {
  return template.replaceAll('$', '$$$$').replace(/\\(\d+)|\\g<(\d+)>|\\g(<\w+>)/g, '$$$1$2$3');
}
