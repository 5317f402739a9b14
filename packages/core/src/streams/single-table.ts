import type { Connection } from '../contracts/driver.ts';
import { RunError } from '../errors.ts';
import { Endpoint } from './endpoint.ts';

let anonymousStores = 0;

/** The endpoint of something that is one table and can only be read, or only be written, such as an upload. */
export function singleTableEndpoint(label: string, abilities: Partial<Connection>, dispose?: () => void): Endpoint {
  const refuse = (verb: string) => (): never => {
    throw new RunError('UNSUPPORTED', `It can't be ${verb}.`, { dataset: label });
  };
  const connection: Connection = {
    identity: `anonymous:${++anonymousStores}`,
    holdsMany: false,
    datasetNames: async () => [],
    has: async () => false,
    read: refuse('read'),
    begin: refuse('written'),
    destroy: refuse('destroyed'),
    ...abilities,
  };
  return new Endpoint(async () => ({ connection, label }), dispose);
}
