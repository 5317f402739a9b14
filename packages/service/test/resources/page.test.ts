import { readFileSync } from 'node:fs';
import { type Browser, chromium, type Page } from 'playwright-core';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { findProgram } from '../../../../scripts/programs.js';
import { readAll, scratch } from '../../../../test/helpers.ts';
import { lacks } from '../../../../test/servers/server.ts';
import { PATIENCE, startService, startSite } from './client.ts';

const MARKUP = '<img src=x onerror=alert(1)>';
const SPEC = `
clean:
  title: "${MARKUP}"
  pipeline:
    - { run: load, parameters: { from: orders.csv } }
    - { run: filter, parameters: { where: { paid: true } } }
    - { run: save, parameters: { to: paid.csv, mode: replace } }
nightly:
  schedule: { crontab: "0 0 29 2 *" }
  dependencies: [./clean]
  pipeline:
    - { run: load, parameters: { from: missing.csv } }
    - { run: save, parameters: { to: copy.csv } }
`;

describe.skipIf(lacks('chromium'))('the page', () => {
  let browser: Browser;
  beforeAll(async () => {
    browser = await chromium.launch({ executablePath: findProgram('chromium'), args: ['--disable-quic'] });
  }, 60_000);
  afterAll(() => browser.close());

  /** `faults` gathers errors, breaches of the policy, dialogs, and requests to anywhere else. */
  async function open(url: string, options = {}) {
    const page = await browser.newPage(options);
    page.setDefaultTimeout(PATIENCE.timeout);
    onTestFinished(() => page.close());
    const faults = [];
    page.on('request', (request) => request.url().includes(url) || faults.push(request.url()));
    page.on('console', (message) => /status of 4\d\d/.test(message.text()) || faults.push(message.text()));
    page.on('pageerror', (error) => faults.push(error.message));
    page.on('dialog', (dialog) => (dialog.type() === 'confirm' ? dialog.accept() : faults.push('dialog')));
    await page.goto(url);
    return { page, faults };
  }

  const press = (page: Page, name: string) => page.getByRole('button', { name, exact: true }).press('Enter');
  const cells = (page: Page, region: string) => () =>
    page
      .getByRole('region', { name: region })
      .locator('tbody tr')
      .evaluateAll((rows) => rows.map((row) => [...row.cells].map((cell) => cell.textContent)));
  const scrollsSideways = (page: Page) => page.evaluate(() => document.documentElement.scrollWidth > innerWidth);

  test('takes an upload through corrections to a download, by keyboard', async () => {
    const { url } = await startService();
    const { page, faults } = await open(url);
    const chooser = page.waitForEvent('filechooser');
    await press(page, 'Choose files');
    const buffer = Buffer.from(`town,day,${MARKUP}\nKöln,01/02/2024,${MARKUP}\nBonn,03/04/2024,\n`, 'latin1');
    await (await chooser).setFiles({ name: `${MARKUP}.csv`, mimeType: 'text/csv', buffer });

    await page.locator('.banner', { hasText: /not valid UTF-8.*“Encoding” windows-1252/ }).waitFor();
    await page.getByLabel('Encoding').selectOption('windows-1252');
    await press(page, 'Read again');
    await expect.poll(cells(page, 'Preview'), PATIENCE).toEqual([
      ['1', 'Köln', '01/02/2024', MARKUP],
      ['2', 'Bonn', '03/04/2024', 'null'],
    ]);
    expect(await page.getByRole('region', { name: 'Notices' }).textContent()).toContain('day');
    expect(await page.evaluate(() => document.activeElement.textContent)).toBe('Read again');

    await press(page, 'Read as date, month first');
    await page.getByRole('cell', { name: '2024-01-02' }).waitFor();
    await page.getByRole('link', { name: 'Fields' }).press('Enter');
    await page.getByLabel('Type of day').selectOption('date:dmy');
    await press(page, 'Apply types');
    await page.getByRole('link', { name: 'Charts' }).press('Enter');
    await page.locator('.card', { hasText: '2024-04-03' }).waitFor();
    expect(await page.locator('.card h3').allTextContents()).toEqual(['town', 'day', MARKUP]);
    const [track, bar] = await Promise.all(
      ['.missing', '.missing svg'].map((part) => page.locator(part).last().boundingBox()),
    );
    expect(bar.width / track.width).toBeCloseTo(0.5);

    await page.getByLabel('Download as').selectOption('parquet');
    const download = page.waitForEvent('download');
    await press(page, 'Download');
    expect((await download).suggestedFilename()).toMatch(/\.parquet$/);
    expect((await readAll(await (await download).path())).rows).toEqual([
      ['Köln', '2024-02-01', MARKUP],
      ['Bonn', '2024-04-03', null],
    ]);

    await press(page, 'Delete');
    const shop = Buffer.from('{"name":"shop","staff":[{"id":1}],"orders":[{"id":7}]}');
    await page.locator('[type=file]').setInputFiles({ name: 'shop.json', mimeType: 'application/json', buffer: shop });
    await page.getByLabel('Dataset').fill('orders');
    await page.keyboard.press('Enter');
    await expect.poll(cells(page, 'Preview'), PATIENCE).toEqual([['1', '7']]);
    expect([await page.locator('main img').count(), faults]).toEqual([0, []]);
  });

  test('asks for the token, and takes a drop and a URL on a narrow, dark screen', async () => {
    const token = 'a-token-of-some-length';
    const site = await startSite((_, response) => response.end(`id,note\n1,${'x'.repeat(40_000)}\n`));
    const { url } = await startService(['--allow-address', '127.0.0.1'], { env: { DECANT_TOKEN: token } });
    const { page, faults } = await open(url, { viewport: { width: 360, height: 700 }, colorScheme: 'dark' });
    await page.getByLabel('Token').fill('wrong');
    await page.keyboard.press('Enter');
    await page.getByRole('alert').getByText('not the token').waitFor();
    await page.getByLabel('Token').fill(token);
    await page.keyboard.press('Enter');

    const dataTransfer = await page.evaluateHandle(() => {
      const transfer = new DataTransfer();
      for (const name of ['a.csv', 'b.csv']) transfer.items.add(new File(['id\n1\n2\n'], name));
      return transfer;
    });
    await page.getByText('Drop a file').dispatchEvent('drop', { dataTransfer });
    await page.getByText('2 ready').waitFor();
    expect(await scrollsSideways(page)).toBe(false);

    await page.getByLabel('URL').fill(`${site.url}/notes.csv?token=hush`);
    await page.keyboard.press('Enter');
    await page.getByLabel('Download as').selectOption('xlsx');
    await press(page, 'Download');
    await page.getByRole('alert').getByText('line 2').waitFor();
    expect(await page.content()).not.toMatch(new RegExp(`hush|${token}`));
    expect([await scrollsSideways(page), faults]).toEqual([false, []]);
  });

  test('runs a pipeline, and shows its steps, its log and how its dependent fared', async () => {
    const path = scratch({ 'pipeline-spec.yaml': SPEC, 'orders.csv': 'id,paid\n1,true\n2,false\n3,true\n' });
    const { url } = await startService([], { folder: path() });
    const { page, faults } = await open(url);
    await page.getByRole('link', { name: 'Pipelines' }).press('Enter');
    await page.getByRole('region', { name: 'Dependencies' }).getByRole('link', { name: './clean' }).press('Enter');
    await page.getByRole('heading', { name: MARKUP }).waitFor();
    await press(page, 'Run ./clean');
    await expect
      .poll(async () => (await cells(page, 'Steps')()).map((row) => row.slice(0, 3)), PATIENCE)
      .toEqual([
        ['load', '0', '3'],
        ['filter', '3', '2'],
        ['save', '2', '2'],
      ]);
    expect(readFileSync(path('paid.csv'), 'utf8')).toBe('id,paid\n1,true\n3,true\n');
    expect(
      await page.getByRole('region', { name: 'Graph' }).locator('g', { hasText: 'filter' }).textContent(),
    ).toContain('2 rows');
    await page.getByRole('region', { name: 'Log' }).getByText('filter').first().waitFor();

    await page.getByRole('link', { name: 'Pipelines' }).press('Enter');
    await page.getByRole('region', { name: 'Pipelines' }).getByRole('link', { name: './nightly' }).press('Enter');
    await page.locator('.banner', { hasText: 'missing.csv' }).waitFor();
    expect(await page.getByText('next run').locator('time').getAttribute('datetime')).toMatch(/-02-29T00:00/);
    expect((await cells(page, 'History')())[0].slice(1, 3)).toEqual(['failed', 'dependency']);
    expect(faults).toEqual([]);
  });
});
