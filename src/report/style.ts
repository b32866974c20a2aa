/** The look of the reports and the playground. The series are Okabe and Ito's colours, for colour-blind readers. */
export const STYLE: string = `
:root {
  color-scheme: light dark;
  --page: #f5f6f8; --card: #fff; --ink: #1a202b; --faint: #596273; --line: #dfe3ea; --caution: #fff5e0;
  --series-0: #0072b2; --series-1: #d55e00; --series-2: #009e73; --series-3: #cc79a7;
  --series-4: #e69f00; --series-5: #56b4e9; --series-6: #6b6f76; --heat: #3d9bd9;
}
@media (prefers-color-scheme: dark) {
  :root {
    --page: #0f1319; --card: #191f28; --ink: #e8ebf0; --faint: #9ca6b6; --line: #2d3644; --caution: #2e2615;
    --series-0: #56b4e9; --series-1: #f0883e; --series-2: #2fc79b; --series-3: #e095bf;
    --series-4: #f0e442; --series-5: #9d8cf0; --series-6: #b4b9c2; --heat: #1d6fa8;
  }
}
* { box-sizing: border-box; }
body {
  max-width: 1120px; margin: 0 auto; padding: clamp(16px, 4vw, 40px) clamp(12px, 3vw, 28px);
  background: var(--page); color: var(--ink);
  font: 15px/1.5 system-ui, "Helvetica Neue", Arial, sans-serif; overflow-wrap: break-word;
}
h1 { margin: 0; font-size: 28px; line-height: 1.2; letter-spacing: -0.02em; }
h2 { margin: 0; font-size: 16px; }
header p, footer, .hint { margin: 4px 0 0; color: var(--faint); }
footer, .hint { font-size: 13px; }
footer { margin-top: 24px; }

.cards { display: grid; grid: auto-flow dense / repeat(auto-fit, minmax(min(100%, 360px), 1fr)); gap: 16px; margin-top: 20px; }
.card { min-width: 0; padding: 16px clamp(12px, 3vw, 18px); container-type: inline-size; }
.card, .figures div { background: var(--card); border: 1px solid var(--line); border-radius: 10px; }
.card.wide, .figures, .warnings { grid-column: 1 / -1; }
/* A chart is drawn 500 wide and shrinks with its card. Its text grows to match, and so stays at about 12px. */
.card > svg { margin: 10px auto 0; overflow: visible; font-size: max(12px, 30px - 3.6cqw); }

.figures { display: flex; flex-wrap: wrap; gap: 12px; margin: 0; }
.figures div { flex: 1 1 130px; padding: 12px 18px; }
.figures dt { color: var(--faint); font-size: 13px; }
.figures dd { margin: 0; font-size: 26px; font-weight: 600; letter-spacing: -0.02em; white-space: nowrap; }

.warnings { margin: 0; padding: 12px 18px 12px 36px; background: var(--caution); border-radius: 10px; min-width: 0; }
.warnings li::marker { color: var(--series-1); }

.scroll { margin-top: 10px; overflow-x: auto; }
/* The timeline runs only while there is something to scroll. */
.scroll::before {
  content: "Scroll sideways for more →"; display: block; position: sticky; left: 0; height: 0; overflow: hidden;
  color: var(--series-0); font-size: 13px; animation: scrolls linear; animation-timeline: scroll(inline);
}
@keyframes scrolls { from, to { height: 1.8em; } }
table { width: 100%; border-collapse: collapse; font-size: 14px; font-variant-numeric: tabular-nums; }
th, td { padding: 6px 0 6px clamp(8px, 2vw, 20px); border-bottom: 1px solid var(--line); text-align: right; white-space: nowrap; }
thead th { color: var(--faint); font-size: 13px; font-weight: 500; }
tbody th { font-weight: 500; }
tbody tr:last-child > * { border-bottom: 0; }
tr > :first-child { padding-left: 0; }
tr > :first-child, .prose th, .prose td { text-align: left; white-space: normal; }
.prose tbody th { width: 40%; }
th:has(b):first-child { white-space: nowrap; }
.bar { padding-bottom: 8px; white-space: nowrap; background: linear-gradient(var(--series-0) 0 0) 0 100% / var(--share) 7px no-repeat; }

.matrix { border-collapse: separate; border-spacing: 2px; font-size: 13px; }
.matrix :is(th, td) { padding: 2px 5px; border: 0; text-align: center; }
.matrix tbody td { height: clamp(30px, 220px / var(--rows), 90px); border-radius: 3px; background: color-mix(in srgb, var(--heat) var(--share), transparent); }
.matrix tr > :first-child { width: 15%; padding-left: 0; text-align: right; }
.matrix [colspan] { text-align: left; }
.outlined { outline: 2px solid; outline-offset: -2px; }

.legend { display: flex; flex-wrap: wrap; gap: 2px 16px; margin: 8px 0 0; padding: 0; list-style: none; font-size: 13px; }
.legend b, th b { margin-right: 5px; }

@media print { .card { break-inside: avoid; print-color-adjust: exact; } }
`;
