import { readFile } from 'node:fs/promises';
import { installedPath } from '@decant/pipeline';
import { REPORT_STYLE } from '@decant/quality';
import type { Feature } from '../features.ts';
import type { Route } from '../http/route.ts';
import { DOCUMENT, ICON } from './document.ts';
import { STYLE } from './style.ts';

/** Nothing inline and nothing from elsewhere. With no trusted type, no script can turn text into markup. */
const POLICY = [
  "default-src 'none'",
  "script-src 'self'",
  "style-src 'self'",
  "img-src 'self'",
  "connect-src 'self'",
  "base-uri 'none'",
  "form-action 'none'",
  "frame-ancestors 'none'",
  "require-trusted-types-for 'script'",
  "trusted-types 'none'",
].join('; ');

function file(path: string, type: string, content: () => string | Promise<Buffer>): Route {
  const headers = { 'content-type': `${type}; charset=utf-8`, 'content-security-policy': POLICY };
  return { method: 'GET', path, isPublic: true, handle: async () => ({ headers, body: await content() }) };
}

export const pageFeature: Feature = () => [
  file('/', 'text/html', () => DOCUMENT),
  file('/icon.svg', 'image/svg+xml', () => ICON),
  file('/page.css', 'text/css', () => REPORT_STYLE + STYLE),
  file('/page.js', 'text/javascript', () => readFile(installedPath('dist/page.js'))),
];
