import { type Runtime, Session } from 'node:inspector';

const BOX = 'decant.closure';
const IN_BOX = `globalThis[Symbol.for('${BOX}')].value`;
const OWN_FOLDER = new URL('.', import.meta.url);
const BOUND = ['[[TargetFunction]]', '[[BoundThis]]', '[[BoundArgs]]'];

interface Property {
  readonly name: string;
  /** None for a private getter. */
  readonly value?: Runtime.RemoteObject;
}

/** What a program can't see of a function or an instance. */
export interface Insides {
  /** It is a function of the user's, and not of a library. */
  readonly isOwn: boolean;
  /** The variables around such a function, from the innermost scope, without the global one. */
  readonly scopes: readonly Record<string, unknown>[];
  /** Its private fields, or what was bound to it. */
  readonly hidden: readonly unknown[];
}

interface Scope {
  readonly description: string;
  readonly object: Record<string, unknown>;
}

/** Sees into functions and instances, as only the inspector can. It opens no port. */
export class Closures {
  readonly #session = new Session();
  readonly #urls = new Map<string, string>();
  readonly #box: { value?: unknown } = {};
  readonly #inspected = new Map<unknown, Insides>();

  constructor() {
    this.#session.connect();
    this.#session.on('Debugger.scriptParsed', ({ params }) => this.#urls.set(params.scriptId, params.url));
    this.#post('Debugger.enable');
    this.#post('Debugger.disable');
    Reflect.set(globalThis, Symbol.for(BOX), this.#box);
  }

  inspect(value: object): Insides {
    const insides = this.#inspected.get(value) ?? this.#insidesOf(value);
    this.#inspected.set(value, insides);
    return insides;
  }

  close(): void {
    Reflect.deleteProperty(globalThis, Symbol.for(BOX));
    this.#session.disconnect();
  }

  #insidesOf(value: object): Insides {
    this.#box.value = value;
    const { objectId } = this.#post<Runtime.EvaluateReturnType>('Runtime.evaluate', { expression: IN_BOX }).result;
    const { internalProperties: internal = [], privateProperties = [] } = this.#post<
      Record<string, Property[] | undefined>
    >('Runtime.getProperties', { objectId, ownProperties: true });
    const [location, around] = ['[[FunctionLocation]]', '[[Scopes]]'].map((name) =>
      internal.find((each) => each.name === name),
    );
    const url = this.#urls.get(location?.value?.value.scriptId) ?? '';
    const isOwn =
      location !== undefined && !/^node:|[/\\]node_modules[/\\]/.test(url) && !url.startsWith(OWN_FOLDER.href);
    const scopes = isOwn && around ? Array.from(this.#valueOf(around) as ArrayLike<Scope>) : [];
    return {
      isOwn,
      scopes: scopes.flatMap(({ description, object }) => (description === 'Global' ? [] : [object])),
      hidden: [...internal.filter(({ name }) => BOUND.includes(name)), ...privateProperties].map((each) =>
        this.#valueOf(each),
      ),
    };
  }

  #valueOf({ value }: Property): unknown {
    if (!value?.objectId) return value?.unserializableValue ?? value?.value;
    this.#post('Runtime.callFunctionOn', {
      objectId: value.objectId,
      functionDeclaration: `function () { ${IN_BOX} = this; }`,
    });
    return this.#box.value;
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
