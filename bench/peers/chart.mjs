// Draws the chart of docs/performance.md: node bench/peers/chart.mjs FIGURES.json > docs/performance.svg
import { readFileSync } from 'node:fs';
import { KINDS } from './figures.mjs';
import { AT_A_TIME } from './workload.mjs';

const { results, work } = JSON.parse(readFileSync(process.argv[2], 'utf8'));
const number = (value) => Math.round(value).toLocaleString('en');
const PANELS = {
  one: `One task of ${number(work.one[1])} steps`,
  many: `${work.many[0]} tasks of ${work.many[1]} steps, ${AT_A_TIME} at a time`,
};
const [LABELS, PANEL, BAR, ROW, BOLD] = [280, 340, 260, 28, ' font-weight="600"'];

const text = (x, y, words, more = '') => `<text x="${x}" y="${y + 14}"${more}>${words}</text>`;
const colour = ({ name, peer }) => (name === 'bare' ? '#d5d9d6' : peer ? '#8b9490' : '#1f6f61');
const nameOf = ({ label, store }, rows) =>
  rows.filter((other) => other.label === label).length > 1 ? `${label} (${store})` : label;

const parts = [];
let top = 12;
for (const [kind, heading] of Object.entries(KINDS)) {
  const rows = results.filter((result) => result.kind === kind && result.one).toSorted((a, b) => b.one - a.one);
  if (rows.length === 0) continue;
  const yOf = (row) => top + (row + 1) * ROW;
  parts.push(text(LABELS - 10, top, heading, `${BOLD} text-anchor="end"`));
  parts.push(...rows.map((result, row) => text(LABELS - 10, yOf(row), nameOf(result, rows), ' text-anchor="end"')));
  for (const [column, [figure, title]] of Object.entries(PANELS).entries()) {
    const x = LABELS + column * PANEL;
    const most = Math.max(...rows.map((result) => result[figure]));
    parts.push(text(x, top, `${title} (steps/s)`));
    for (const [row, result] of rows.entries()) {
      const width = Math.round((result[figure] / most) * BAR);
      parts.push(`<rect x="${x}" y="${yOf(row)}" width="${width}" height="19" fill="${colour(result)}"/>`);
      parts.push(text(x + width + 6, yOf(row), number(result[figure])));
    }
  }
  top = yOf(rows.length) + 16;
}
const size = `width="${LABELS + 2 * PANEL}" height="${top - 8}"`;
console.log(`<svg xmlns="http://www.w3.org/2000/svg" ${size} font-family="sans-serif" font-size="13" fill="#1d2220">
<title>Steps a second, by engine</title>
<rect width="100%" height="100%" fill="#fff"/>
${parts.join('\n')}
</svg>`);
