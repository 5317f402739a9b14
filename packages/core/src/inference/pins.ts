import { DataError, RunError } from '../errors.ts';
import {
  type Field,
  type FieldType,
  indexOfField,
  isNumeric,
  isTemporal,
  listNames,
  looseName,
  parseFieldType,
  type Spelling,
} from '../field.ts';
import type { ReadOptions } from '../options.ts';
import { patternReader } from '../spelling/patterns.ts';
import { fromTableSchema, readSchemaFile } from '../table-schema/read.ts';
import { quote } from '../wording.ts';

function parseSpelling(type: FieldType, format: string): Spelling {
  if (isNumeric(type) && ['point', '.', 'comma', ','].includes(format)) {
    return { decimalMark: format === 'point' || format === '.' ? '.' : ',' };
  }
  if (isTemporal(type) && (format === 'dmy' || format === 'mdy')) return { order: format };
  if (type === 'timestamp' && format === 'utc') return { utc: true };
  if (isTemporal(type)) {
    patternReader(format);
    return { pattern: format };
  }
  throw new RunError('INVALID_OPTION', `${quote(format)} is not a format for the type ${type}.`, {
    hint: 'Numbers take point or comma. Dates and times take dmy, mdy, utc, or a pattern such as %d/%m/%Y.',
  });
}

/** Reads `TYPE[:FORMAT]`. */
export function parsePin(name: string, text: string): Field {
  const [type, ...format] = text.split(':');
  const field = { name, type: parseFieldType(type) };
  return format.length > 0 ? { ...field, spelling: parseSpelling(field.type, format.join(':')) } : field;
}

async function schemaFields(schema: ReadOptions['schema']): Promise<readonly Field[]> {
  if (schema === undefined) return [];
  if (Array.isArray(schema)) return schema;

  return fromTableSchema(typeof schema === 'string' ? await readSchemaFile(schema) : schema);
}

/** What the user has said about fields, through `schema` and `types`. */
export class Pins {
  readonly schema: readonly Field[];
  readonly #typed: ReadonlyMap<string, Field>;
  readonly #byName: ReadonlyMap<string, Field>;
  readonly #byLooseName: ReadonlyMap<string, Field>;

  static async from(options: ReadOptions): Promise<Pins> {
    const typed = Object.entries(options.types ?? {}).map(([name, text]) => parsePin(name, text));
    return new Pins(await schemaFields(options.schema), typed);
  }

  constructor(schema: readonly Field[] = [], typed: readonly Field[] = []) {
    this.schema = schema;
    this.#typed = new Map(typed.map((field) => [field.name, field]));
    this.#byName = new Map(schema.map((field) => [field.name, field]));
    this.#byLooseName = new Map(schema.map((field) => [looseName(field.name), field]));
  }

  get isEmpty(): boolean {
    return this.schema.length + this.#typed.size === 0;
  }

  for(name: string): Field | undefined {
    const described = this.#byName.get(name) ?? this.#byLooseName.get(looseName(name));
    const typed = this.#typed.get(name);
    if (!described || !typed) return typed ?? (described && { ...described, name });
    return { ...described, spelling: undefined, precision: undefined, scale: undefined, ...typed };
  }

  /** Fails if a pin is for a field that the source doesn't have. */
  checkAgainst(names: readonly string[]): void {
    for (const name of this.#typed.keys()) indexOfField(names, name);
    const present = new Set(names.map(looseName));
    const absent = this.schema.map((field) => field.name).filter((name) => !present.has(looseName(name)));
    if (absent.length === 0) return;
    throw new DataError('FIELD_MISMATCH', `The schema has ${listNames(absent)}, but the data does not.`, {
      hint: `Its fields are ${listNames(names)}.`,
    });
  }
}
