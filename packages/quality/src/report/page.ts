import { createHash } from 'node:crypto';
import type { Notice } from '@decant/core';
import { type Content, Markup, markup } from './markup.ts';
import { STYLE } from './style.ts';

export type Tone = 'good' | 'warn' | 'bad' | 'soft';

const LONGEST_SHOWN = 300;

/** A whole page. Its policy lets it load nothing, and run no script but its own. */
export function page(kicker: string, title: string, body: Content, script = ''): string {
  const scriptHash = createHash('sha256').update(script).digest('base64');
  return markup`<!doctype html>
    <html lang="en">
    <meta charset="utf-8">
    <meta name="viewport" content="width=device-width, initial-scale=1">
    <meta http-equiv="Content-Security-Policy" content="default-src 'none'; img-src data:; style-src 'unsafe-inline'; script-src 'sha256-${scriptHash}'">
    <link rel="icon" href="data:,">
    <title>${kicker}: ${title}</title>
    <style>${new Markup(STYLE)}</style>
    <body>
    <p class="kicker">${kicker}</p>
    <h1>${title}</h1>
    ${body}
    <footer>Made by Decant on ${new Date().toISOString().slice(0, 16).replace('T', ' at ')} UTC.</footer>
    <script>${new Markup(script)}</script>
    </body>
    </html>\n`.text;
}

export function clipped(text: string): string {
  return text.length > LONGEST_SHOWN ? `${text.slice(0, LONGEST_SHOWN)}…` : text;
}

export function tiles(all: readonly (readonly [label: string, figure: string, tone?: Tone] | false)[]): Markup {
  const each = all.map(
    (tile) =>
      tile && markup`<div class="tile"><b class="${tile[2]}">${tile[1]}</b><span class="soft">${tile[0]}</span></div>`,
  );
  return markup`<div class="tiles">${each}</div>`;
}

export function badge(text: string, tone: Tone): Markup {
  return markup`<span class="badge ${tone}">${text}</span>`;
}

/**
 * A bar filled to a share from 0 to 1. Any share above none can be seen. Bars are SVG elements because those take a
 * size with no style attribute, which a strict Content-Security-Policy forbids.
 */
export function track(share: number, kind = ''): Markup {
  return markup`<span class="track ${kind}"><svg width="${share && Math.max(1, share * 100).toFixed(1)}%"></svg></span>`;
}

/** Nothing, if there are no rows. */
export function tableSection(title: string, headings: readonly string[], rows: readonly Markup[], kind = ''): Content {
  const head = headings.map((heading) => markup`<th>${heading}</th>`);
  return (
    rows.length > 0 &&
    markup`<h2>${title}</h2><div class="panel"><table class="${kind}"><thead><tr>${head}</tr></thead><tbody>${rows}</tbody></table></div>`
  );
}

export function noticesSection(notices: readonly Notice[]): Content {
  const items = notices.map(({ message }) => markup`<li>${message}</li>`);
  return items.length > 0 && markup`<h2>How the data was read</h2><div class="panel"><ul>${items}</ul></div>`;
}
