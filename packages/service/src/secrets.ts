import { Variables, withoutSecrets } from '@decant/pipeline';

const NAMES_SECRET = /pass|_pwd|secret|token|key|credential|auth(?!or_)/i;
const HOLDS_PASSWORD = /^[^/]*\/\/[^:/]*:.+@/s;
/** Shorter values are settings such as `true`, and hiding them would blot out ordinary words. */
const SHORTEST_SECRET = 6;

export type Conceal = (text: string) => string;

/** Takes out the passwords in URLs, and the values that look like secrets in the environment as it is now. */
export function concealer(): Conceal {
  const variables = new Variables({});
  for (const [name, value = ''] of Object.entries(process.env)) {
    const isSecret = (NAMES_SECRET.test(name) && value.length >= SHORTEST_SECRET) || HOLDS_PASSWORD.test(value);
    if (isSecret) variables.used.set(name, value);
  }
  return (text) => withoutSecrets(variables.conceal(text));
}
