// The Data Package descriptor that travels ahead of the rows.
import { DataError, isPlainObject, type JsonValue, type OpenSchema, parseJson, quote } from '@decant/core';

/** One resource of a Data Package descriptor. */
export interface ResourceDescriptor {
  name?: string;
  path?: string;
  url?: string;
  schema?: OpenSchema;
  [property: string]: unknown;
}

/** A Data Package descriptor. */
export interface Descriptor {
  resources: ResourceDescriptor[];
  [property: string]: unknown;
}

/** Where the rows of a remote resource are. */
export function urlOf({ path, url }: ResourceDescriptor): string | undefined {
  return path === undefined ? url : /^[a-z][a-z\d+.-]+:\/\//i.test(path) ? path : undefined;
}

/** Whether its rows follow the descriptor. */
export function isLocal(resource: ResourceDescriptor): boolean {
  return urlOf(resource) === undefined && resource.data === undefined;
}

function faultIn(resource: JsonValue): string | undefined {
  if (!isPlainObject(resource)) return 'is not an object';
  const key = ['name', 'path', 'url'].find((each) => !['string', 'undefined'].includes(typeof resource[each]));
  if (key) return `has a ${key} that is not text`;
  const { schema = { fields: [] } } = resource;
  const fields = isPlainObject(schema) ? schema.fields : undefined;
  const isSound =
    Array.isArray(fields) && fields.every((field) => isPlainObject(field) && typeof field.name === 'string');
  return isSound ? undefined : 'has a schema that is not a list of fields with names';
}

export function parseDescriptor(line: string): Descriptor {
  let descriptor: JsonValue = null;
  try {
    descriptor = parseJson(line);
  } catch {
    // The message below shows the line, which says more than the parser does.
  }
  if (!isPlainObject(descriptor)) {
    throw new DataError(
      'BAD_SYNTAX',
      `The first line must be the descriptor, as a JSON object, but is ${quote(line)}.`,
      {
        hint: 'Print messages to standard error.',
      },
    );
  }
  const { resources = [] } = descriptor;
  if (!Array.isArray(resources)) throw new DataError('BAD_SYNTAX', "The descriptor's resources are not a list.");
  for (const [index, fault] of resources.map(faultIn).entries()) {
    if (fault) throw new DataError('BAD_SYNTAX', `Resource ${index + 1} of the descriptor ${fault}.`);
  }
  return { ...descriptor, resources: resources as ResourceDescriptor[] };
}
