import { type Document, MongoClient } from 'mongodb';
import { afterAll, beforeAll, onTestFinished } from 'vitest';
import { type MongoOptions, startMongo } from '../../../test/servers/mongo.ts';
import type { TestServer } from '../../../test/servers/server.ts';

export const DEPLOYMENTS = [
  { name: 'standalone', replicaSet: false },
  { name: 'replica set', replicaSet: true },
];

/** Starts a server for the suite. Gives the function that makes a database for one test. */
export function useMongo(options: MongoOptions = {}) {
  let server: TestServer | undefined;
  beforeAll(async () => {
    server = await startMongo(options);
  }, 60_000);
  afterAll(() => server?.stop());

  return async () => {
    const url = await (server as TestServer).createDatabase();
    const client = new MongoClient(url, { appName: 'test' });
    onTestFinished(() => client.close());
    const db = client.db();
    return {
      url,
      db,
      admin: client.db('admin'),
      insert: (name: string, documents: Document[]) => db.collection(name).insertMany(documents),
      /** The documents in their natural order, without ids unless a projection asks for them. */
      documents: (name: string, projection: Document = { _id: 0 }) =>
        db.collection(name).find({}, { projection }).toArray(),
      /** Each document's BSON, in hex. */
      async bytes(name: string) {
        const documents = await db
          .collection(name)
          .find({}, { raw: true, sort: { _id: 1 } })
          .toArray();
        return documents.map((raw) => Buffer.from(raw as never).toString('hex'));
      },
      /** The BSON types that a field has. */
      async types(name: string, field: string) {
        const groups = await db
          .collection(name)
          .aggregate([{ $group: { _id: { $type: `$${field}` } } }])
          .toArray();
        return groups.map(({ _id }) => _id).sort();
      },
      /** Staging collections, journals and records of runs. */
      leftovers: async () => [
        ...(await db.listCollections({ name: /^_decant\.[0-9a-f]{16}/ }).toArray()).map(({ name }) => name),
        ...(await db.collection('_decant.runs').distinct('_id')),
      ],
    };
  };
}
