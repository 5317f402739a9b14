export const STYLE = `
:root {
  color-scheme: light dark;
  --page: #f6f7f9; --card: #fff; --ink: #1b2330; --soft: #5b6678; --line: #e1e5eb; --track: #edf0f4;
  --bar: #3a6fd8; --good: #17734a; --warn: #8f5a00; --bad: #b92d36;
}
@media (prefers-color-scheme: dark) {
  :root {
    --page: #11151c; --card: #1a202a; --ink: #e6eaf0; --soft: #9ba7b8; --line: #2b3442; --track: #242c39;
    --bar: #6f9bf0; --good: #5ecb96; --warn: #e8b354; --bad: #f5868c;
  }
}
* { box-sizing: border-box; }
[hidden] { display: none !important; }
body {
  margin: 0 auto; padding: 40px 28px 56px; max-width: 1180px; background: var(--page); color: var(--ink);
  font: 14px/1.5 system-ui, -apple-system, "Segoe UI", Roboto, sans-serif; font-variant-numeric: tabular-nums;
  overflow-wrap: anywhere;
}
h1 { margin: 2px 0 20px; font-size: 27px; line-height: 1.25; }
h2 { margin: 34px 0 10px; font-size: 18px; }
h3 { margin: 0; font-size: 15px; }
a { color: inherit; text-decoration-color: var(--line); text-underline-offset: 3px; }
.kicker { margin: 0; color: var(--soft); font-size: 12px; font-weight: 600; letter-spacing: .08em; text-transform: uppercase; }
.soft, footer, dt, th { color: var(--soft); }
.good { color: var(--good); } .warn { color: var(--warn); } .bad { color: var(--bad); }
.tiles { display: grid; grid-template-columns: repeat(auto-fit, minmax(150px, 1fr)); gap: 12px; }
.tile, .card, .panel { background: var(--card); border: 1px solid var(--line); border-radius: 10px; }
.tile { padding: 14px 16px; }
.tile b { display: block; font-size: 24px; line-height: 1.3; }
.panel { overflow: auto; max-height: 560px; }
table { width: 100%; border-collapse: collapse; }
th, td { padding: 8px 14px; text-align: left; vertical-align: top; }
th { position: sticky; top: 0; background: var(--card); font-size: 12px; font-weight: 600; white-space: nowrap; }
td { border-top: 1px solid var(--line); }
td.name { min-width: 130px; font-weight: 600; }
.tight { width: 1%; white-space: nowrap; }
.wide td { min-width: 90px; }
.badge {
  padding: 1px 8px; border-radius: 10px; font-size: 12px; font-weight: 600; white-space: nowrap;
  background: color-mix(in srgb, currentColor 12%, transparent);
}
ul { margin: 0; padding: 0; list-style: none; }
.examples { margin-top: 3px; color: var(--soft); font-size: 13px; }
.panel > ul li { padding: 8px 14px; } .panel > ul li + li { border-top: 1px solid var(--line); }
.tools { display: flex; flex-wrap: wrap; gap: 16px; align-items: center; margin-bottom: 12px; }
.tools [type=search] {
  width: 260px; padding: 7px 12px; border: 1px solid var(--line); border-radius: 8px;
  background: var(--card); color: inherit; font: inherit;
}
.cards { display: grid; grid-template-columns: repeat(auto-fill, minmax(min(320px, 100%), 1fr)); gap: 12px; }
.card { display: flex; flex-direction: column; gap: 12px; padding: 16px; min-width: 0; break-inside: avoid; }
.card:target { outline: 2px solid var(--bar); }
.card header { display: flex; gap: 10px; justify-content: space-between; align-items: baseline; }
.track { display: block; height: 6px; border-radius: 3px; background: var(--track); overflow: hidden; }
.track svg { display: block; height: 100%; background: var(--bar); }
.missing svg { background: var(--warn); }
.caption { display: flex; justify-content: space-between; gap: 12px; color: var(--soft); font-size: 12px; }
.histogram { display: flex; gap: 2px; height: 104px; border-bottom: 1px solid var(--line); }
.histogram span { position: relative; flex: 1; }
.histogram svg { position: absolute; bottom: 0; width: 100%; border-radius: 2px 2px 0 0; background: var(--bar); }
.histogram .tail { background: repeating-linear-gradient(135deg, var(--bar) 0 2px, var(--track) 2px 4px); }
.top { display: grid; grid-template-columns: minmax(0, 3fr) minmax(0, 2fr) auto; gap: 4px 10px; align-items: center; font-size: 13px; }
.top > :nth-child(3n + 1), dd { overflow: hidden; text-overflow: ellipsis; white-space: pre; }
.top > :nth-child(3n) { text-align: right; color: var(--soft); }
dl { display: grid; grid-template-columns: auto minmax(0, 1fr); gap: 1px 14px; margin: 0; font-size: 13px; }
dd { margin: 0; text-align: right; }
.remarks { margin-top: auto; padding-top: 10px; border-top: 1px solid var(--line); font-size: 13px; }
.remarks li + li { margin-top: 4px; }
del, ins { padding: 1px 5px; border-radius: 4px; text-decoration: none; white-space: pre-wrap; background: color-mix(in srgb, currentColor 12%, transparent); }
del { color: var(--bad); } ins { color: var(--good); }
footer { margin-top: 32px; font-size: 12px; }
@media print { .panel { max-height: none; } .tools { display: none; } * { print-color-adjust: exact; } }
`;
