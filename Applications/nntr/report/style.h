#pragma once

namespace command::report {

/// Each series sets `--c`, its colour. Blue and orange differ for the colour-blind too.
constexpr const char *style = R"(
:root { color-scheme: light dark; --page: #f4f5f8; --card: #fff; --ink: #1b2130; --soft: #636c80;
  --line: #e3e6ed; --blue: 37 99 235; --orange: 234 108 20; --green: 22 140 80; }
@media (prefers-color-scheme: dark) {
  :root { --page: #12151c; --card: #1b202b; --ink: #e6e9f0; --soft: #98a1b5; --line: #2d3444;
    --blue: 74 132 250; --orange: 245 140 60; --green: 70 200 130; }
}
.train, .forward, .right { --c: var(--blue); }
.valid, .backward, .wrong { --c: var(--orange); }
.steps, .recompute { --c: 150 180 240; }
.update { --c: 130 140 160; }
.weights { --c: 124 88 220; }
.optimizer { --c: 190 168 240; }
.activations { --c: 20 165 150; }
.buffers { --c: 150 215 205; }

* { box-sizing: border-box; print-color-adjust: exact; }
body { max-width: 1160px; margin: 0 auto; padding: 32px 20px; background: var(--page);
  color: var(--ink); font: 14px/1.5 system-ui, "Segoe UI", Roboto, Helvetica, Arial, sans-serif;
  font-variant-numeric: tabular-nums; }
h1 { margin: 0 0 10px; font-size: 26px; line-height: 1.25; overflow-wrap: anywhere; }
h2 { margin: 0; font-size: 17px; }
h3 { margin: 14px 0 4px; font-size: 14px; }
dl { display: grid; grid-template-columns: auto 1fr; gap: 0 16px; margin: 0; }
dt, .remark, figcaption { color: var(--soft); }
dd, .remark { margin: 0; overflow-wrap: anywhere; }
.badge { --c: var(--green); padding: 3px 10px; border-radius: 12px; font-size: 13px;
  vertical-align: 4px; white-space: nowrap; color: rgb(var(--c)); background: rgb(var(--c) / .13); }
.badge.unfinished { --c: var(--orange); }
.notice { margin: 12px 0 0; padding: 8px 14px; border-radius: 8px; overflow-wrap: anywhere;
  background: rgb(var(--orange) / .13); }

section, .figures div { min-width: 0; border: 1px solid var(--line); border-radius: 10px;
  background: var(--card); }
section { margin-top: 16px; padding: 18px 20px; }
.figures { display: grid; grid-template-columns: repeat(auto-fit, minmax(150px, 1fr)); gap: 16px;
  margin-top: 20px; }
.figures div { padding: 12px 16px; color: var(--soft); }
.figures b { display: block; font-size: 22px; color: var(--ink); }
.charts { display: grid; grid-template-columns: repeat(auto-fit, minmax(min(420px, 100%), 1fr));
  gap: 0 16px; }
.beside { display: flex; flex-wrap: wrap; align-items: start; gap: 8px 40px; }
.beside > :last-child { flex: 1 1 300px; min-width: 0; }
.scroll { max-width: 100%; overflow-x: auto; }
details { margin-top: 10px; }
summary { cursor: pointer; color: rgb(var(--blue)); }
pre { overflow-x: auto; padding: 12px; border-radius: 8px; background: var(--page); }

svg { display: block; width: 100%; overflow: visible; }
svg text { fill: var(--soft); font-size: 11px; }
.grid { stroke: var(--line); }
.axis { stroke: var(--soft); }
polyline { fill: none; stroke: rgb(var(--c)); stroke-width: 2; stroke-linejoin: round; }
.steps polyline { stroke-width: 1; opacity: .8; }
circle { fill: rgb(var(--c)); stroke: var(--card); }
.legend { display: flex; flex-wrap: wrap; gap: 2px 18px; margin: 8px 0; color: var(--soft); }
.legend i { display: inline-block; width: 10px; height: 10px; margin-right: 6px;
  border-radius: 3px; background: rgb(var(--c)); }
.legend b { color: var(--ink); }
.bar { display: flex; width: 130px; height: 10px; }
.bar i { background: rgb(var(--c)); }
#memory .bar { width: 100%; height: 22px; margin-top: 12px; border-radius: 5px; overflow: hidden; }

th, td { white-space: nowrap; text-align: right; }
th { font-weight: normal; color: var(--soft); }
.name { display: inline-block; max-inline-size: 13em; overflow: hidden; text-overflow: ellipsis;
  vertical-align: bottom; }
.list { width: 100%; border-collapse: collapse; font-size: 13px; }
.list th, .list td { padding: 5px 8px; border-bottom: 1px solid var(--line); }
.list :is(th, td):first-child { padding-left: 0; }
.list td:has(.bar) { width: 146px; }
.list .text { text-align: left; }
.matrix { margin-top: 10px; border-spacing: 2px; font-size: 12px; }
.matrix th { padding: 0 6px; color: var(--ink); }
.matrix td { min-width: 44px; height: 32px; padding: 0 3px; border-radius: 4px; text-align: center;
  background: rgb(var(--c) / var(--shade)); }
.matrix .top { padding: 4px 0; text-align: center; vertical-align: bottom; }
.matrix .turned .name { writing-mode: vertical-rl; rotate: 180deg; }
.matrix .corner { vertical-align: bottom; }
.matrix .corner, .matrix .rate { color: var(--soft); }
.matrix .dark { color: #fff; }
.matrix .none { color: rgb(130 140 160 / .5); background: var(--page); }
figure { flex: 0 1 520px; margin: 14px 0 0; }
.tiles { margin-bottom: 6px; outline: 1px solid var(--line);
  shape-rendering: crispEdges; }
.tiles path { fill: rgb(var(--c)); }
)";

} // namespace command::report
