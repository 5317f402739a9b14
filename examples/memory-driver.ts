// A store in this process's memory, at memory://NAME.
import { type Field, type Row, RunError } from 'decant';
import { alreadyExists, type Connection, rawBatchOf, registerDriver, type Transaction } from 'decant/adapter';

type Tables = Map<string, { fields: readonly Field[]; rows: Row[] }>;

const BATCH_ROWS = 1000;
const stores = new Map<string, Tables>();

function transactionOn(tables: Tables): Transaction {
  let publish = (): void => {};
  return {
    async stage({ dataset = '', mode, fields: incoming }) {
      if (mode === 'upsert') throw new RunError('UNSUPPORTED', "A table in memory can't be upserted into.");
      const kept = () => (mode === 'append' ? tables.get(dataset) : undefined);
      const fields = kept()?.fields ?? incoming;
      const rows: Row[] = [];
      publish = () => {
        if (mode === 'create' && tables.has(dataset)) throw alreadyExists();
        tables.set(dataset, { fields, rows: [...(kept()?.rows ?? []), ...rows] });
      };
      return {
        fields,
        async write(batch) {
          for (const row of batch.rows()) rows.push(row);
        },
      };
    },
    prepare: async () => {},
    commit: async () => publish(),
    abort: async () => {},
  };
}

registerDriver({
  name: 'memory',
  accepts: ({ scheme }) => scheme === 'memory',
  async connect({ address }): Promise<Connection> {
    const tables: Tables = stores.get(address) ?? new Map();
    stores.set(address, tables);
    return {
      identity: address,
      holdsMany: true,
      datasetNames: async () => [...tables.keys()],
      has: async (dataset = '') => tables.has(dataset),
      async read({ dataset = '', query }) {
        if (query !== undefined) throw new RunError('UNSUPPORTED', 'A store in memory runs no queries.');
        const { fields = [], rows = [] } = tables.get(dataset) ?? {};
        const names = fields.map(({ name }) => name);
        async function* batches() {
          for (let at = 0; at < rows.length; at += BATCH_ROWS)
            yield rawBatchOf(names, rows.slice(at, at + BATCH_ROWS), at + 1);
        }
        return { fields, batches };
      },
      begin: () => transactionOn(tables),
      destroy: async (dataset = '') => void tables.delete(dataset),
    };
  },
});
