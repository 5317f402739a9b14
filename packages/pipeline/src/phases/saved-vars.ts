import { deserialize, serialize } from 'node:v8';
import { fingerprint } from './fingerprint.ts';

/** Finds the variables that a phase sets. Those that it was only given are not saved: they may be secrets. */
export class VarChanges {
  readonly #vars: ReadonlyMap<string, unknown>;
  readonly #before: ReadonlyMap<string, string>;

  constructor(vars: ReadonlyMap<string, unknown>) {
    this.#vars = vars;
    this.#before = new Map([...vars].map(([name, value]) => [name, fingerprint(value)]));
  }

  /** As base64 of V8's format, which later versions read. `unsaved` names one that would not come back the same. */
  conclude(): { vars: Record<string, string>; unsaved?: string } {
    const vars: [string, string][] = [];
    for (const [name, value] of this.#vars) {
      const print = fingerprint(value);
      if (print === this.#before.get(name)) continue;
      const bytes = serialized(value);
      if (!bytes || fingerprint(deserialize(bytes)) !== print) return { vars: {}, unsaved: name };
      vars.push([name, bytes.toString('base64')]);
    }
    return { vars: Object.fromEntries(vars) };
  }
}

function serialized(value: unknown): Buffer | undefined {
  try {
    return serialize(value);
  } catch {
    return undefined;
  }
}

export function restoreVars(saved: Readonly<Record<string, string>>, vars: Map<string, unknown>): void {
  for (const [name, text] of Object.entries(saved)) vars.set(name, deserialize(Buffer.from(text, 'base64')));
}
