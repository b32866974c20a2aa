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
.card { min-width: 0; padding: 16px 18px; }
.card, .figures div { background: var(--card); border: 1px solid var(--line); border-radius: 10px; }
.card.wide, .figures, .warnings { grid-column: 1 / -1; }
.card > svg { margin: 10px auto 0; overflow: visible; }

.figures { display: flex; flex-wrap: wrap; gap: 12px; margin: 0; }
.figures div { flex: 1 1 130px; padding: 12px 18px; }
.figures dt { color: var(--faint); font-size: 13px; }
.figures dd { margin: 0; font-size: 26px; font-weight: 600; letter-spacing: -0.02em; }

.warnings { margin: 0; padding: 12px 18px 12px 36px; background: var(--caution); border-radius: 10px; min-width: 0; }
.warnings li::marker { color: var(--series-1); }

.scroll { margin-top: 10px; overflow-x: auto; }
.scroll svg { min-width: 760px; margin: auto; }
table { width: 100%; border-collapse: collapse; font-size: 14px; font-variant-numeric: tabular-nums; }
th, td { padding: 6px 10px; border-bottom: 1px solid var(--line); text-align: right; white-space: nowrap; }
thead th { color: var(--faint); font-size: 13px; font-weight: 500; }
tbody th { font-weight: 500; }
tbody tr:last-child > * { border-bottom: 0; }
tr > :first-child, .prose th, .prose td { padding-left: 0; text-align: left; }
tr > :first-child, .prose td { min-width: 5em; white-space: normal; overflow-wrap: anywhere; }
.prose th { width: 40%; }
.prose thead th + th { width: auto; }

.legend { display: flex; flex-wrap: wrap; gap: 2px 16px; margin: 8px 0 0; padding: 0; list-style: none; font-size: 13px; }
.legend b, th b { margin-right: 5px; }

@media print { .card { break-inside: avoid; } }
`;
