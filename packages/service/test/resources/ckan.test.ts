import { expect, test, vi } from 'vitest';
import { decant, scratch } from '../../../../test/helpers.ts';
import { CKAN_TOKEN, startCkan } from './ckan-site.ts';
import { PATIENCE, startService, startSite } from './client.ts';

const env = { DECANT_CKAN_TOKEN: CKAN_TOKEN };

const linkOf = (service, { id }) =>
  vi.waitFor(async () => {
    const { ckan } = await service.get(`resources/${id}`);
    expect(ckan.state).not.toBe('pending');
    return ckan;
  }, PATIENCE);

test('writes an extraction back through an outage, and again after a correction', async () => {
  const ckan = await startCkan();
  const days = ckan.add('days');
  ckan.control.outages = 2;
  const service = await startService(ckan.flags, { env });
  const resource = await service.fetch({ ckanResource: 'days' });
  expect(await linkOf(service, resource)).toEqual({ resource: 'days', state: 'written' });
  expect(days).toMatchObject({
    name: 'Days',
    hash: `sha256:${resource.file.hash}`,
    decant_format: 'csv',
    decant_row_count: 1,
  });
  expect(days.decant_preview).toBe('[["9007199254740993","01/02/2024"]]');
  expect(days.decant_statistics).toContain('"max":9007199254740993');

  await service.correct(resource, { types: { day: 'date:dmy' } });
  await linkOf(service, resource);
  expect(JSON.parse(days.decant_schema).fields[1]).toMatchObject({ name: 'day', type: 'date' });
});

test('says what CKAN refused, and gives the token only to CKAN, for its API and its uploads', async () => {
  const ckan = await startCkan();
  const elsewhere = await startSite((_, response) => response.end('id\n1\n'));
  ckan.add('locked');
  ckan.control.readOnly.add('locked');
  ckan.add('link', { url_type: '' });
  ckan.add('away', { url: `${elsewhere.url}/resource/away/download/a.csv` });
  ckan.add('local', { url: `file://${scratch({ 'a.csv': 'id\n1\n' })('a.csv')}` });
  const service = await startService(ckan.flags, { env });

  const locked = await service.fetch({ ckanResource: 'locked' });
  expect([locked.state, (await linkOf(service, locked)).error.message]).toEqual([
    'ready',
    expect.stringContaining('Access denied'),
  ]);
  expect((await service.fetch({ ckanResource: 'link' })).error.message).toMatch(/403/);
  expect((await service.fetch({ ckanResource: 'away' })).state).toBe('ready');
  expect(elsewhere.requests).toMatchObject([{ authorization: undefined }]);
  const refused = [
    { ckanResource: 'unknown' },
    { ckanResource: 'local' },
    { ckanResource: 'locked', ckan: { url: elsewhere.url } },
  ];
  const answers = await Promise.all(refused.map((body) => service.send('POST', 'resources', body)));
  expect(answers.map(({ status }) => status)).toEqual([404, 400, 400]);
  expect(JSON.stringify(await service.get('resources')) + service.output() + service.stored()).not.toContain('hush');
});

test('finishes a write that a crash cut off', async () => {
  const ckan = await startCkan();
  const days = ckan.add('days');
  ckan.control.outages = 1;
  const first = await startService(ckan.flags, { env: { ...env, DECANT_RETRY_PAUSE: '60' } });
  const resource = await first.fetch({ ckanResource: 'days' });
  await vi.waitFor(() => expect(ckan.control.outages).toBe(0), PATIENCE);
  await first.kill();
  expect(days.hash).toBeUndefined();
  await linkOf(await startService(ckan.flags, { env, folder: first.folder }), resource);
  expect(days.decant_row_count).toBe(1);
});

test('does not start with a site and no token', async () => {
  const { flags } = await startCkan();
  const { code, stderr } = await decant(['serve', scratch()(), '--port', '0', ...flags], {
    env: { DECANT_CKAN_TOKEN: '' },
  });
  expect([code, stderr]).toEqual([2, expect.stringContaining('DECANT_CKAN_TOKEN')]);
});
