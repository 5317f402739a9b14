// Looks up the subscriptions and the refunds of each batch of users, and loads both in one commit.
//   SHOP=shop.db WAREHOUSE=postgres://localhost/warehouse decant run pipeline.ts
import { batcher, branch, pipeline, query, source, sql, target } from 'decant';

interface User {
  id: number;
}

const ids = (users: readonly User[]): number[] => users.map(({ id }) => id);

export default pipeline<User>([
  source('env:SHOP', { query: "SELECT id FROM users WHERE status = 'active' ORDER BY id" }),
  batcher(100),
  branch(
    [
      query('env:SHOP', (users) => sql`SELECT * FROM subscriptions WHERE user_id IN ${ids(users)}`),
      target('env:WAREHOUSE#user_subscriptions', { mode: 'replace' }),
    ],
    [
      query('env:SHOP', (users) => sql`SELECT * FROM refunds WHERE user_id IN ${ids(users)}`),
      target('env:WAREHOUSE#user_refunds', { mode: 'replace' }),
    ],
  ),
]);
