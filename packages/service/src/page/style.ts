/** Follows the audit report's style, whose colours, tables and charts it uses. */
export const STYLE = `
:root { --accent: #2f62c9; --on-accent: #fff; --edge: #b9c1cd; }
@media (prefers-color-scheme: dark) { :root { --accent: #7fa6f3; --on-accent: #0d1524; --edge: #485466; } }
body { padding: 0 28px 56px; max-width: 1400px; }
main, .stack { display: flex; flex-direction: column; gap: 14px; min-width: 0; outline: none; }
main div:empty, main p:empty, #alert:empty { display: none; }
h1 { margin: 0; font-size: 24px; } h2 { margin: 10px 0 -4px; font-size: 15px; } p { margin: 0; }
:focus-visible { outline: 2px solid var(--accent); outline-offset: 2px; }
main:focus-visible { outline: none; }
code, .log { font: 12.5px/1.6 ui-monospace, SFMono-Regular, Menlo, Consolas, monospace; }
.unseen { position: absolute; width: 1px; height: 1px; overflow: hidden; clip-path: inset(50%); }
.busy { color: var(--accent); } [aria-busy=true] { opacity: .55; }

.masthead { display: flex; gap: 28px; align-items: center; margin-bottom: 24px; border-bottom: 1px solid var(--line); }
.brand { display: flex; gap: 7px; align-items: center; font-size: 16px; font-weight: 700; }
nav { display: flex; gap: 22px; }
nav a { margin-bottom: -1px; padding: 14px 0 12px; border-bottom: 2px solid transparent; color: var(--soft); font-weight: 600; text-decoration: none; }
nav a:hover, nav a[aria-current] { color: var(--ink); }
nav a[aria-current] { border-color: var(--accent); }
.tabs { border-bottom: 1px solid var(--line); } .tabs a { padding: 6px 0 8px; }
.row, .heading { display: flex; flex-wrap: wrap; gap: 8px 10px; align-items: center; }
.heading { justify-content: space-between; gap: 12px 24px; }
.banner { padding: 10px 14px; border-radius: 10px; background: color-mix(in srgb, currentColor 9%, var(--card)); white-space: pre-wrap; }
#alert { position: sticky; top: 8px; z-index: 3; margin-bottom: 14px; }
.empty { padding: 36px 16px; color: var(--soft); text-align: center; }

button, .button, select, input:not([type=checkbox], [type=file]) {
  height: 34px; padding: 0 10px; border: 1px solid var(--edge); border-radius: 8px;
  background: var(--card); color: var(--ink); font: inherit; min-width: 0; max-width: 100%;
}
input::placeholder { color: var(--soft); opacity: 1; }
button, .button { display: inline-flex; flex: none; align-items: center; padding: 0 14px; font-weight: 600; cursor: pointer; text-decoration: none; white-space: nowrap; }
button:hover, .button:hover { border-color: var(--accent); }
.primary { border-color: var(--accent); background: var(--accent); color: var(--on-accent); }
button[aria-disabled=true] { opacity: .5; cursor: default; }
td button, td select { height: 28px; }
input, progress { accent-color: var(--accent); }
summary { width: fit-content; color: var(--soft); cursor: pointer; }

.drop { display: grid; gap: 12px; justify-items: center; padding: 28px 16px; border: 1.5px dashed var(--edge); border-radius: 12px; background: var(--card); text-align: center; }
.dragging .drop { border-color: var(--accent); background: color-mix(in srgb, var(--accent) 8%, var(--card)); }
.drop form { display: flex; gap: 8px; width: min(560px, 100%); } .drop form input { flex: 1; width: 0; }
.drop b { font-size: 17px; }
.settings { display: grid; gap: 10px; padding: 12px 14px; overflow: visible; max-height: none; }
.controls { display: flex; flex-wrap: wrap; gap: 10px; align-items: end; }
.control { display: grid; flex: 1 1 130px; gap: 3px; min-width: 0; max-width: 230px; }
.control > label { color: var(--soft); font-size: 12px; font-weight: 600; }
.control input, .control select { width: 100%; }
.check { display: flex; gap: 5px; align-items: center; min-height: 34px; }
details .controls { margin-top: 8px; }
.sign-in { display: grid; gap: 12px; width: min(380px, 100%); margin: 48px auto; padding: 24px; }
.sign-in .control { max-width: none; } .sign-in button { justify-content: center; }

.panel { position: relative; } .panel.whole { max-height: none; }
th { z-index: 1; }
td { vertical-align: middle; overflow-wrap: normal; } td.name { overflow-wrap: anywhere; }
td a { color: var(--accent); text-decoration: none; } td a:hover { text-decoration: underline; }
td small { display: block; color: var(--soft); font-weight: 400; }
tr:has([aria-current]) { background: var(--track); }
.number { text-align: right; } .number, time { white-space: nowrap; }
.preview { font-size: 13px; }
.preview th { color: var(--ink); font-size: 13px; } .preview th small { display: block; color: var(--soft); font-weight: 400; }
.preview td, .preview th { max-width: 320px; padding: 5px 12px; overflow: hidden; text-overflow: ellipsis; white-space: pre; }
.preview tr > :first-child { width: 1%; color: var(--soft); }
.null { color: var(--soft); font-style: italic; opacity: .8; }
.notices { max-height: 340px; font-size: 13px; }
.notices .row { margin: 6px 0 2px; gap: 6px; } .notices button { height: 26px; padding: 0 9px; color: var(--accent); }
.with-aside { display: grid; grid-template-columns: minmax(0, 1fr) 320px; gap: 14px 20px; align-items: start; }
.with-aside .stack > .panel:not(.notices, .settings) { max-height: max(320px, 100vh - 270px); }
.with-aside .cards { grid-template-columns: repeat(auto-fill, minmax(min(260px, 100%), 1fr)); }
aside h2 { margin: 0; padding: 6px 0 10px; font-size: 14px; }
aside .controls { gap: 6px 16px; } aside .check { min-height: 0; }
aside .control { grid-template-columns: 80px minmax(0, 1fr); flex-basis: 260px; align-items: center; max-width: none; }

.columns { display: grid; grid-template-columns: minmax(0, auto) minmax(55%, 1fr); gap: 14px 18px; align-items: start; }
.graph { padding: 16px; } .graph > svg { display: block; margin: auto; }
.graph rect { fill: var(--page); stroke: currentColor; } .graph .soft rect { stroke: var(--edge); }
.graph path { fill: none; stroke: var(--edge); stroke-width: 1.5; } .graph polygon { fill: var(--edge); }
.graph text { fill: var(--ink); font-size: 13px; font-weight: 600; text-anchor: middle; }
.graph text + text { fill: var(--soft); font-size: 12px; font-weight: 400; }
.log { max-height: 340px; padding: 10px 14px; white-space: pre-wrap; }
.log div { display: flex; gap: 12px; } .log time { color: var(--soft); }

@media (max-width: 940px) { .columns, .with-aside { grid-template-columns: minmax(0, 1fr); } }
@media (max-width: 760px) {
  body { padding: 0 14px 40px; }
  .heading button { padding: 0 10px; } #download-format { width: 120px; }
  .optional { display: none; }
  th, td { padding: 8px 10px; }
  .control { max-width: none; }
}
`;
