import { type Descriptor, type Resource, type Schema, schemaShape } from './descriptor.ts';

type ForeignKey = NonNullable<Schema['foreignKeys']>[number];

function mayHave(resource: Resource | undefined, names: string | string[]): boolean {
  if (!resource) return false;
  const fields = schemaShape.safeParse(resource.schema).data?.fields;
  return !fields || [names].flat().every((wanted) => fields.some(({ name }) => name === wanted));
}

export function foreignKeysOf({ schema }: Resource): ForeignKey[] {
  return schemaShape.safeParse(schema).data?.foreignKeys ?? [];
}

/** Whether the resource and the fields that a key names are all there. */
export function isSound(key: ForeignKey, owner: Resource, { resources }: Descriptor): boolean {
  const { resource, fields } = key.reference;
  const parent = resource && resource !== 'self' ? resources.find(({ name }) => name === resource) : owner;
  return mayHave(owner, key.fields) && mayHave(parent, fields);
}

/** The names of the resources with a key that leads nowhere. */
export function withBrokenKeys(descriptor: Descriptor): string[] {
  const isBroken = (owner: Resource): boolean => foreignKeysOf(owner).some((key) => !isSound(key, owner, descriptor));
  return descriptor.resources.filter(isBroken).map(({ name = '' }) => name);
}
