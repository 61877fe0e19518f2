import { MAX_INDENT } from './waterfall.js';

const THEME = `
:root { color-scheme: light dark;
  --page: #f5f6f8; --card: #fff; --line: #dde1e7; --soft: #eef0f4; --text: #1b2028; --muted: #59626f;
  --link: #1a5bc9; --good: #16733a; --bad: #bf2525; --warn: #875600; --info: #6546b8; --replay: #0b7285; }
@media (prefers-color-scheme: dark) { :root {
  --page: #0f1217; --card: #181c23; --line: #2e3540; --soft: #212731; --text: #e3e7ed; --muted: #9ba5b3;
  --link: #7db0ff; --good: #56c880; --bad: #ff8580; --warn: #e3b04b; --info: #b9a3ff; --replay: #4fc7d9; } }
.good, .pass { --tone: var(--good); } .bad { --tone: var(--bad); } .warn { --tone: var(--warn); }
.info { --tone: var(--info); } .quiet { --tone: var(--muted); } .plain, .hit { --tone: var(--link); }
.replay { --tone: var(--replay); }`;

const BASE = `
* { box-sizing: border-box; }
body { margin: 0; background: var(--page); color: var(--text); overflow-wrap: anywhere;
  font: 0.9rem/1.45 system-ui, -apple-system, 'Segoe UI', Roboto, sans-serif; font-variant-numeric: tabular-nums; }
main, footer { max-width: 80rem; margin: 0 auto; padding: 1.25rem; outline: none; }
footer, .muted, dt, label, th { color: var(--muted); }
h1, h2, h3, p, dl, dd, figure, ul, ol { margin: 0; padding: 0; }
h1 { font-size: 1.45rem; } h2 { font-size: 1.1rem; } h3 { font-size: 0.95rem; }
ul, ol { list-style: none; }
main > * + *, section > * + *, .card > * + * { margin-top: 0.75rem; }
main > section { margin-top: 1.75rem; } main > .unseen + *, .crumb + * { margin-top: 0; }
a { color: var(--link); text-underline-offset: 0.15em; text-decoration-color: color-mix(in srgb, currentColor 35%, transparent); }
a:hover { text-decoration-color: currentColor; }
h2 a, h3 a { color: inherit; }
:focus-visible { outline: 2px solid var(--link); outline-offset: 2px; border-radius: 3px; }
code { font: 0.92em ui-monospace, 'SF Mono', Menlo, Consolas, monospace; }
.small, footer, dt, label, th { font-size: 0.8rem; }
.grow { flex: 1; } .verbatim { white-space: pre-wrap; } time, .count { white-space: nowrap; }
.unseen, .skip:not(:focus) { position: absolute; width: 1px; height: 1px; overflow: hidden; clip-path: inset(50%); }
.skip { position: absolute; padding: 0.75rem 1.25rem; background: var(--card); }
.top { display: flex; flex-wrap: wrap; align-items: center; gap: 0 2rem; background: var(--card);
  border-bottom: 1px solid var(--line); padding: 0 max(1.25rem, 50% - 38.75rem); }
.brand { display: flex; align-items: center; gap: 0.5rem; padding: 0.7rem 0; font-weight: 650; font-size: 1rem; }
.top nav { display: flex; flex-wrap: wrap; gap: 0 1.25rem; }
.top nav a { padding: 0.8rem 0 0.7rem; color: var(--muted); text-decoration: none; border-bottom: 2px solid transparent; }
.top nav a:hover, .top nav [aria-current=page] { color: var(--text); border-color: var(--link); }`;

const PARTS = `
.heading { display: flex; flex-wrap: wrap; align-items: baseline; gap: 0.25rem 0.6rem; }
.heading .grow { flex-basis: auto; }
.card, table, .empty { background: var(--card); border: 1px solid var(--line); border-radius: 8px; }
.card, .empty { padding: 0.9rem 1rem; } .empty { color: var(--muted); }
.badge, .notice, .tiles .bad, .tiles .warn { background: color-mix(in srgb, var(--tone) 11%, var(--card)); }
.badge { padding: 0.08rem 0.5rem; border-radius: 1rem; color: var(--tone); font-size: 0.78rem; font-weight: 600; white-space: nowrap; }
.notice { padding: 0.6rem 1rem; border-radius: 8px; border-left: 3px solid var(--tone); }
.count { color: var(--tone, inherit); }
.button, input, select { min-height: 2.2rem; padding: 0.35rem 0.7rem; font: inherit; color: inherit;
  background: var(--card); border: 1px solid color-mix(in srgb, var(--muted) 60%, var(--card)); border-radius: 6px; }
.button { cursor: pointer; text-decoration: none; font-weight: 600; } .button:hover { background: var(--soft); }
.filter, .pager { display: flex; flex-wrap: wrap; align-items: end; gap: 0.5rem; }
.filter .grow { flex-basis: 14rem; } #runs .filter .grow { flex-basis: 100%; } label { display: block; } input { width: 100%; } select { max-width: 12rem; }
.pager { align-items: center; justify-content: end; }
table { width: 100%; border-spacing: 0; }
th, td { padding: 0.5rem 0.75rem; text-align: left; vertical-align: baseline; }
th { font-weight: 500; white-space: nowrap; } td { border-top: 1px solid var(--line); }
td > .small { display: block; } .runs td:first-child { width: 36%; } .runs td:first-child > a { font-weight: 600; }
.runs td + td { overflow-wrap: normal; }
.facts { display: flex; flex-wrap: wrap; gap: 0.5rem 2rem; }
.attributes div { display: flex; flex-wrap: wrap; gap: 0 0.75rem; font-size: 0.8rem; }
summary { cursor: pointer; } .more, .notes { font-size: 0.82rem; } .more > summary { color: var(--muted); }
.notes li { padding: 0.1rem 0; }
.explanation { padding: 0.3rem 0.7rem; border-left: 3px solid var(--tone); background: var(--soft);
  border-radius: 0 4px 4px 0; font-size: 0.85rem; max-height: 18rem; overflow-y: auto; }`;

const EXPLANATIONS = `
.tabs { display: flex; flex-wrap: wrap; gap: 0 1.25rem; border-bottom: 1px solid var(--line); }
.tabs a { padding: 0.35rem 0; color: var(--muted); text-decoration: none; border-bottom: 2px solid transparent; }
.tabs a:hover, .tabs [aria-current=page] { color: var(--text); border-color: var(--link); }
.pair { display: grid; grid-template-columns: repeat(auto-fit, minmax(min(100%, 28rem), 1fr)); gap: 0.75rem; }
.items > li + li { padding-top: 0.75rem; border-top: 1px solid var(--line); } .items > li > * + * { margin-top: 0.3rem; }
.items b { font-weight: 600; } .deciding { max-height: 10rem; } .deciding > b { display: block; }
.figures td + td, .diff td + td { overflow-wrap: break-word; } .figures td:first-child { min-width: 8rem; } .figures td[data-label=Commit] { min-width: 6rem; overflow-wrap: anywhere; }
.figures td:is([data-label=Cause], [data-label=Branch], [data-label=Owner], [data-label=Agent]), .diff td:last-child { overflow-wrap: anywhere; }
.pair .figures td + td { white-space: nowrap; } .pair .figures td:first-child { width: 100%; }
.sortable th, .dense th { white-space: normal; overflow-wrap: normal; vertical-align: bottom; } .sortable a { white-space: nowrap; } .sortable th a { white-space: normal; }
.dense { font-size: 0.82rem; } .dense :is(th, td) { padding: 0.3rem 0.4rem; }
.rest > summary { padding: 0.3rem 0.75rem; color: var(--muted); font-size: 0.82rem; }
.diff td:first-child { width: 30%; } .step { display: block; padding-left: calc(var(--depth) * 1rem); }
.diff tr:has(#first) { background: color-mix(in srgb, var(--bad) 5%, var(--card)); } :target { scroll-margin-top: 0.75rem; }
.fold > summary { padding: 0.2rem 0 0.2rem calc(var(--base, 0rem) + var(--depth) * 1rem); color: var(--muted); font-size: 0.84rem; }`;

const SUITES = `
#suites > * + * { margin-top: 0.75rem; } article:is(.bad, .warn) { border-left: 3px solid var(--tone); }
.findings li { display: flex; align-items: baseline; gap: 0.5rem; } .findings li + li { margin-top: 0.3rem; }
.trends { display: flex; flex-wrap: wrap; gap: 0.5rem 2rem; } .trends > * { flex: 2 1 34rem; min-width: 0; }
.trends > .notable { flex: 1 1 24rem; }
.last { color: var(--muted); text-decoration: none; } .last:hover { color: var(--text); }
.charts { display: grid; grid-template-columns: repeat(auto-fit, minmax(min(100%, 15rem), 1fr)); gap: 0.75rem 1.25rem; }
figcaption { display: flex; flex-wrap: wrap; gap: 0 1.25rem; }
.headline strong { font-size: 1.25rem; } .headline .muted { font-size: 0.78rem; }
.key { display: block; font-size: 0.8rem; color: var(--muted); }
.key::before { content: ''; display: inline-block; width: 0.8rem; margin: 0 0.35rem 0.25em 0; border-top: 2px solid var(--tone); }
.replay .key::before { border-top-style: dotted; } .replay polyline { stroke-dasharray: 2 3; }
.chart { display: block; width: calc(100% - 2.8rem); height: 5.5rem; margin: 0.8rem 0.3rem 0.8rem 2.5rem; }
.chart, .chart svg { overflow: visible; } .chart line { stroke: var(--line); }
.chart text { fill: var(--muted); font-size: 0.68rem; text-anchor: end; dominant-baseline: middle; }
polyline { fill: none; stroke: var(--tone); stroke-width: 1.75; stroke-linejoin: round; vector-effect: non-scaling-stroke; }
.dot { fill: var(--tone); stroke: transparent; stroke-width: 9; } .dot:hover { stroke: var(--tone); stroke-width: 4; }
.partial { fill: var(--card); stroke: var(--tone); }
.notable li { display: flex; gap: 0.75rem; padding: 0.3rem 0; font-size: 0.9rem; border-bottom: 1px solid var(--line); }
.notable > ul:last-child > :last-child { border: 0; } .notable summary { padding-top: 0.3rem; }
.notable .grow .muted { display: block; font-size: 0.78rem; }
.strip { display: flex; align-items: end; gap: 2px; height: 0.9rem; align-self: center; }
.strip i { width: 5px; height: 100%; border-radius: 1px; background: var(--tone); }
.strip .good, .strip .quiet { height: 45%; } .strip .warn { height: 75%; }
.scenario:not(:first-child) { padding-top: 0.7rem; border-top: 1px solid var(--line); }
.tiles { display: grid; grid-template-columns: repeat(auto-fit, minmax(6rem, 1fr)); gap: 0.25rem; margin: 0.4rem -0.35rem 0; }
.tiles > div { display: grid; grid-row: span 2; grid-template-rows: subgrid; gap: 0; padding: 0.3rem 0.35rem; border-radius: 6px; } .tiles dt { font-size: 0.72rem; }
.tiles span { display: block; font-size: 0.72rem; color: var(--tone); } .tiles :not(.good) > dd > strong { color: var(--tone); }
.tiles .quiet strong { font-weight: 400; }`;

const WATERFALL = `
.row { display: grid; grid-template-columns: minmax(0, 1fr) 38% 6rem 2.2rem; gap: 0 0.75rem; align-items: center; padding: 0.2rem 0; }
.axis { color: var(--muted); font-size: 0.75rem; } .scale { display: flex; justify-content: space-between; }
.track { width: 100%; height: 12px; background: var(--soft); border-radius: 3px; overflow: visible; }
.track rect { fill: var(--tone); opacity: 0.85; } .track .estimated { fill-opacity: 0.15; stroke: var(--tone); }
.length { text-align: right; color: var(--muted); font-size: 0.8rem; }
.tests > * + * { margin-top: 0; } .test { border-top: 1px solid var(--line); } .test b { font-weight: 600; }
.test > summary { padding: 0.45rem 0; } .test > summary::-webkit-details-marker { display: none; }
.test > summary:hover, .nodes .row:hover { background: color-mix(in srgb, var(--soft) 55%, transparent); }
.test > summary .name { padding-left: 1.1rem; position: relative; }
.test > summary .name::before { content: ''; position: absolute; left: 0.1rem; top: 0.5em; width: 0.4rem; height: 0.4rem;
  border: solid var(--muted); border-width: 0 1.5px 1.5px 0; rotate: -45deg; }
.test[open] > summary .name::before { rotate: 45deg; }
.preview { grid-column: 1 / -1; padding: 0.15rem 0 0 1.1rem; color: var(--muted); font-size: 0.82rem;
  overflow: hidden; white-space: nowrap; text-overflow: ellipsis; } .test[open] .preview { display: none; }
.inside { padding-bottom: 0.7rem; --base: 1.1rem; } .inside > * + * { margin-top: 0.3rem; }
.inside > :not(.nodes, .axis), .inside > .axis > :first-child { margin-left: var(--base); }
.nodes .name, .below { padding-left: calc(var(--base, 0rem) + var(--depth) * 1rem); }
.below { margin-bottom: 0.3rem; } .below > * + * { margin-top: 0.2rem; }
.action .name, .tool_call .name { color: var(--muted); font-size: 0.84rem; } .attempt .name { font-style: italic; }
${Array.from({ length: MAX_INDENT + 1 }, (_, depth) => `.depth-${depth} { --depth: ${depth}; }`).join(' ')}`;

const PHONE = `
@media (max-width: 46rem) {
  main, footer { padding: 0.75rem; } .top { padding: 0 0.75rem; } .card { padding: 0.75rem; }
  table, tbody { display: block; } thead { display: none; } .sortable thead { display: block; border-bottom: 1px solid var(--line); } th { padding: 0.2rem 0; }
  tr { display: flex; flex-wrap: wrap; align-items: baseline; gap: 0.2rem 0.9rem; padding: 0.6rem 0.75rem; }
  tr + tr { border-top: 1px solid var(--line); }
  td { padding: 0; border: 0; } td:empty { display: none; } td:first-child, :is(.runs, .diff) td:first-child { width: 100%; } .dense :is(th, td) { padding: 0; }
  .pair thead { display: block; font-weight: 600; } .pair th + th { display: none; } .pair thead tr { padding-bottom: 0; }
  td + td:not(:has(> .badge, > .strip), [data-label=Trace], [data-label=Difference])::before { content: attr(data-label) ' '; color: var(--muted); font-size: 0.8rem; }
  td > .small { display: inline; } td:first-child > .small { display: block; }
  .row { grid-template-columns: minmax(0, 1fr) 5rem 2.2rem; } .row > :first-child { grid-column: 1 / -1; }
}`;

export const STYLE = [THEME, BASE, PARTS, EXPLANATIONS, SUITES, WATERFALL, PHONE]
  .join('')
  .replace(/\n\s*/g, ' ');
