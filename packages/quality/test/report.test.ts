import { writeFileSync } from 'node:fs';
import { pathToFileURL } from 'node:url';
import { audit, auditReport, diff, diffReport, fromRecords, junitReport } from 'decant';
import { type Browser, chromium } from 'playwright-core';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { findProgram } from '../../../scripts/programs.js';
import { scratch } from '../../../test/helpers.ts';
import { lacks } from '../../../test/servers/server.ts';

const MARKUP = `</script><img src=x onerror="window.wasRun=1"><script>window.wasRun=1</script>'"&amp;`;
const hostile = (suffix = '') =>
  fromRecords(
    [
      { id: 1, [MARKUP]: MARKUP + suffix },
      { id: 2, [MARKUP]: `${MARKUP}\x00 ` },
    ],
    { name: MARKUP },
  );

describe.skipIf(lacks('chromium'))('in a browser', () => {
  let browser: Browser;
  beforeAll(async () => {
    browser = await chromium.launch({ executablePath: findProgram('chromium'), args: ['--disable-quic'] });
  }, 60_000);
  afterAll(() => browser.close());

  async function open(html: string, options = {}) {
    const path = scratch()('report.html');
    writeFileSync(path, html);
    const page = await browser.newPage({ offline: true, ...options });
    const events = [];
    page.on('request', (request) => request.url().endsWith('report.html') || events.push(request.url()));
    page.on('console', (message) => events.push(message.text()));
    page.on('pageerror', (error) => events.push(error.message));
    await page.goto(pathToFileURL(path).href);
    return { page, events };
  }

  test.each([
    ['an audit', async () => auditReport(await audit(hostile(), { check: [{ field: MARKUP, enum: [MARKUP] }] }))],
    ['a comparison', async () => diffReport(await diff(hostile(), hostile('!'), { key: ['id'] }))],
  ])('markup in the names and values of %s stays text, and nothing is loaded', async (_, report) => {
    // With the page's policy off, only the escaping stands in the way.
    const { page, events } = await open(await report(), { bypassCSP: true });
    expect(await page.locator('h1').textContent()).toContain(MARKUP);
    expect(await page.locator('table').first().textContent()).toContain(MARKUP);
    expect(await page.evaluate(() => [window.wasRun, document.images.length, document.scripts.length])).toEqual([
      undefined,
      0,
      1,
    ]);
    expect(events).toEqual([]);
  });

  test('500 fields fit a phone, and can be searched and filtered', async () => {
    const records = Array.from({ length: 30 }, (_, row) =>
      Object.fromEntries(
        Array.from({ length: 500 }, (_, field) => [
          `gauge_${field}`,
          field === 321 ? null : ((row * field) % 7) + (row % 5) / 4,
        ]),
      ),
    );
    const { page, events } = await open(auditReport(await audit(fromRecords(records))), {
      viewport: { width: 390, height: 800 },
    });
    const shown = () => page.locator('.card:visible h3').allTextContents();
    expect(await shown()).toHaveLength(500);
    expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(390);
    await page.getByRole('searchbox').fill('GAUGE_499');
    expect(await shown()).toEqual(['gauge_499']);
    await page.getByRole('searchbox').fill('');
    await page.getByRole('checkbox').check();
    expect(await shown()).toEqual(['gauge_321']);
    expect(events).toEqual([]);
  });

  test('the page follows the light or dark scheme', async () => {
    const html = auditReport(await audit(hostile()));
    const redOf = async (colorScheme) => {
      const { page } = await open(html, { colorScheme });
      return Number(/\d+/.exec(await page.evaluate(() => getComputedStyle(document.body).backgroundColor))[0]);
    };
    expect(await redOf('light')).toBeGreaterThan(200);
    expect(await redOf('dark')).toBeLessThan(50);
  });

  test('JUnit output is well-formed XML, whatever the data', async () => {
    const xml = junitReport(
      await audit(hostile(), { check: [{ field: MARKUP, enum: [MARKUP] }, { primaryKey: 'id' }] }),
    );
    const page = await browser.newPage();
    const counts = await page.evaluate((text) => {
      const parsed = new DOMParser().parseFromString(text, 'text/xml');
      return ['parsererror', 'testcase', 'failure'].map((tag) => parsed.getElementsByTagName(tag).length);
    }, xml);
    expect(counts).toEqual([0, 2, 1]);
  });
});
