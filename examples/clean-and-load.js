// Reads records, changes them, and writes them to two targets. Run it with: node examples/clean-and-load.js FOLDER
import { join } from 'node:path';
import { source, target } from 'decant';

const folder = process.argv[2] ?? '.';
const outputs = ['shop.db#paid_orders', 'paid-orders.ndjson'].map((name) => target(join(folder, name)));
try {
  for await (const order of source(new URL('orders.csv', import.meta.url)).records()) {
    if (!order.paid) continue;
    for (const output of outputs) await output.append({ ...order, customer: order.customer.toUpperCase() });
  }
  for (const output of outputs) await output.prepare();
  for (const output of outputs) await output.commit();
} finally {
  for (const output of outputs) await output.abort();
}
