// A folder and databases in which the manual's examples find what they read.
import { cpSync, existsSync, mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { copy, describe, fromRecords, source } from 'decant';
import { afterAll, expect } from 'vitest';
import { collect, decant, scratch } from '../helpers.ts';
import { startMongo } from '../servers/mongo.ts';
import { startPostgres } from '../servers/postgres.ts';
import type { TestServer } from '../servers/server.ts';
import { argumentsOf, BLOCKS } from './pages.ts';

/** Every field that some example names. */
const ORDERS = (await collect(source('examples/orders.csv').records())).map((order) => ({
  ...order,
  total: order.price,
  paid_on: order.ordered_on,
  updated_at: `${order.ordered_on}T12:00:00Z`,
  at: order.ordered_on,
}));

/** Files that examples read in a way that the orders won't bear. */
const FILES = {
  'in.csv': 'paid,price,zip\n04/05/2024,"1,5",10115\n',
  'march.csv': 'id,price,coupon\n2001,4.5,SPRING\n',
  'next-month.csv': 'paid,price,zip\n04/06/2024,"2,5",10117\n',
};

const started: Record<string, Promise<TestServer>> = {};
const once = (start: () => Promise<TestServer>) => () => {
  started[start.name] ??= start();
  return started[start.name];
};
const SERVERS = { postgres: once(startPostgres), mongodb: once(startMongo) };
afterAll(() => Promise.all(Object.values(started).map(async (server) => (await server).stop())));

export class Workplace {
  readonly path: (name?: string) => string;
  readonly env: Record<string, string> = {};
  readonly #databases = new Map<string, string>();

  /** It has the examples' files, and each block of the page that begins with a file's name in a comment. */
  constructor(page: string) {
    this.path = scratch({ ...FILES, 'package.json': '{ "type": "module" }' });
    for (const name of ['orders.csv', 'checks.yaml', 'json-rows.js']) cpSync(`examples/${name}`, this.path(name));
    mkdirSync(this.path('node_modules'));
    symlinkSync(resolve('.'), this.path('node_modules/decant'));
    for (const { code } of BLOCKS.filter((block) => block.page === page)) {
      const name = /^(?:#|\/\/) ([\w-]+\.\w+)\n/.exec(code)?.[1];
      if (name) writeFileSync(this.path(name), code);
    }
  }

  /** The text with throwaway databases in place of those that it names. Those behind `env:` are PostgreSQL's. */
  async localised(text: string) {
    for (const [, name] of text.matchAll(/\benv:([A-Z_]+)/g))
      this.env[name] ??= await (await SERVERS.postgres()).createDatabase();
    const urls = /(postgres|mongodb):\/\/[^#'\s]*/g;
    for (const [url, scheme] of text.matchAll(urls))
      if (!this.#databases.has(url)) this.#databases.set(url, await (await SERVERS[scheme]()).createDatabase());
    return text.replace(urls, (url) => this.#databases.get(url));
  }

  /** Runs a line of the manual, which must end with this exit code. */
  async run(line: string, code = 0) {
    const result = await decant(argumentsOf(await this.localised(line)), { cwd: this.path(), env: this.env });
    expect(result.code, `decant ${line}\n${result.stdout}${result.stderr}`).toBe(code);
    const output = / > (\S+)/.exec(line)?.[1];
    if (output) writeFileSync(this.path(output), result.stdout);
    return result;
  }

  /** A location as this process has to write it. */
  reach(location: string) {
    const url = location.replace(/^env:(\w+)/, (_, name) => this.env[name]);
    return url.includes('://') ? url : this.path(url);
  }

  /** Puts the orders at a location, unless something is there. */
  async provide(location: string, format?: string) {
    const place = this.reach(location.replace('*', '1'));
    if (
      existsSync(place) ||
      (await describe(place).then(
        ({ rowCount }) => rowCount > 0,
        () => false,
      ))
    )
      return;
    if (!place.includes('://')) mkdirSync(dirname(place), { recursive: true });
    await copy(fromRecords(ORDERS, { name: 'orders' }), place, { to: format, key: ['id'] });
  }
}
