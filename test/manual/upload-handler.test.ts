import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { createServer, request } from 'node:http';
import { expect, onTestFinished, test } from 'vitest';
import { uploadsTo } from '../../examples/upload-handler.ts';
import { readAll, scratch } from '../helpers.ts';

async function serving() {
  const path = scratch();
  const handle = uploadsTo(path('shop.db#orders'), 100_000);
  const handled: Promise<void>[] = [];
  const server = createServer((...both) => handled.push(handle(...both))).listen(0, '127.0.0.1');
  onTestFinished(() => void server.close().closeAllConnections());
  await once(server, 'listening');
  return { path, server, handled, url: `http://127.0.0.1:${server.address().port}/` };
}

test.each([
  ['a good file', 'id;price\n1;2,5\n', 200, { rowsWritten: 1 }],
  ['a failed check', 'id,price\n1,-2\n', 422, { code: 'CHECK_FAILED' }],
  ['a bad row', 'id,price\n1,2\n2,3,4\n3,4\n', 422, { code: 'BAD_ROW', line: 3 }],
  ['other fields', 'a,b\n1,2\n', 422, { code: 'UNKNOWN_FIELD' }],
  ['nothing', '', 422, { code: 'UNKNOWN_FIELD' }],
  ['a PDF', '%PDF-1.4', 422, { code: 'UNKNOWN_FORMAT' }],
  ['too much', `id,price\n${'1,2\n'.repeat(50_000)}`, 413, { code: 'LIMIT_EXCEEDED' }],
])('the upload handler answers %s', async (_, body, status, answer) => {
  const { path, url } = await serving();
  const response = await fetch(url, { method: 'POST', body });
  expect([response.status, await response.json()]).toMatchObject([status, answer]);
  if (status === 200) expect((await readAll(path('shop.db'))).rows).toEqual([[1, 2.5]]);
  else expect(existsSync(path('shop.db'))).toBe(false);
});

test('an upload that is cut off after a whole row loads nothing', async () => {
  const { path, url, server, handled } = await serving();
  const upload = request(url, { method: 'POST' }).on('error', () => {});
  upload.write(`id,price\n${Array.from({ length: 1000 }, (_, id) => `${id},2\n`).join('')}`);
  await once(server, 'request');
  upload.destroy();
  await handled[0];
  expect(existsSync(path('shop.db'))).toBe(false);
});
