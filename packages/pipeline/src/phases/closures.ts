import { Session } from 'node:inspector';

const BOX = 'decant.closure';
const OWN_FOLDER = new URL('.', import.meta.url);

interface Property {
  readonly name: string;
  readonly value: { readonly objectId: string; readonly value: { readonly scriptId: string } };
}

interface Scope {
  readonly description: string;
  readonly object: Record<string, unknown>;
}

/** Sees the variables around a function, which only the inspector can. It opens no port. */
export class Closures {
  readonly #session = new Session();
  readonly #urls = new Map<string, string>();
  readonly #box: { fn?: unknown; scopes?: ArrayLike<Scope> } = {};

  constructor() {
    this.#session.connect();
    this.#session.on('Debugger.scriptParsed', ({ params }) => this.#urls.set(params.scriptId, params.url));
    this.#post('Debugger.enable');
    this.#post('Debugger.disable');
    Reflect.set(globalThis, Symbol.for(BOX), this.#box);
  }

  /** Its scopes from the innermost, without the global one. None for a function of a library's. */
  around(fn: unknown): Record<string, unknown>[] {
    const box = `globalThis[Symbol.for('${BOX}')]`;
    this.#box.fn = fn;
    const { objectId } = this.#post<{ result: { objectId: string } }>('Runtime.evaluate', {
      expression: `${box}.fn`,
    }).result;
    const { internalProperties = [] } = this.#post<{ internalProperties?: Property[] }>('Runtime.getProperties', {
      objectId,
      ownProperties: true,
    });
    const [location, scopes] = ['[[FunctionLocation]]', '[[Scopes]]'].map(
      (name) => internalProperties.find((each) => each.name === name)?.value,
    );
    const url = this.#urls.get(location?.value.scriptId ?? '') ?? '';
    if (!scopes || /^node:|[/\\]node_modules[/\\]/.test(url) || url.startsWith(OWN_FOLDER.href)) return [];
    this.#post('Runtime.callFunctionOn', {
      objectId: scopes.objectId,
      functionDeclaration: `function () { ${box}.scopes = this; }`,
    });
    return Array.from(this.#box.scopes ?? []).flatMap(({ description, object }) =>
      description === 'Global' ? [] : [object],
    );
  }

  close(): void {
    Reflect.deleteProperty(globalThis, Symbol.for(BOX));
    this.#session.disconnect();
  }

  /** A session on its own thread answers before `post` returns. */
  #post<Answer>(method: string, params?: object): Answer {
    let outcome: [Error | null, unknown] = [null, undefined];
    this.#session.post(method, params, (error, answer) => {
      outcome = [error, answer];
    });
    if (outcome[0]) throw outcome[0];
    return outcome[1] as Answer;
  }
}
