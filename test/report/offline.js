// Makes a report with no daemon, by the functions that its steps call.
import { compose } from '../../src/tasks/weekly-report/compose.ts';
import { pinPeriod } from '../../src/tasks/weekly-report/entries/period.ts';
import { render } from '../../src/tasks/weekly-report/page/index.ts';
import { sortFile } from '../../src/tasks/weekly-report/sources/sort-file.ts';
import { parseSettings } from '../../src/tasks/weekly-report/team/settings.ts';

const TODAY = '2026-12-20';

/** `files` maps a name to its text, its bytes, or a value to save as JSON. */
export async function reportOf(files, { yaml = '', timezone = 'UTC', week = '2026-W44', template, edits } = {}) {
  const settings = parseSettings(yaml, 'report.yaml');
  const results = [];
  for (const file of Object.keys(files).sort()) {
    const content = files[file];
    const bytes = Buffer.from(
      typeof content === 'string' || Buffer.isBuffer(content) ? content : JSON.stringify(content, null, 2),
    );
    results.push(await sortFile({ file, bytes, today: TODAY, timezone, taught: settings }));
  }
  const input = {
    folder: '.',
    ...pinPeriod({ week }, TODAY),
    today: TODAY,
    timezone,
    expect: [],
    model: edits && 'main',
  };
  const report = await compose({ input, results, candidates: [], settings, edits });
  const { md, html, json } = await render({
    ...report,
    template: template && { path: 'weekly.md.liquid', text: template },
  });
  const { items } = JSON.parse(json);
  return { md, html, json: JSON.parse(json), listed: items.map(({ section, text }) => `${section}: ${text}`) };
}

/** Above Coverage, and within the first 35 lines that are not headings. */
export const firstPageOf = (md) =>
  md
    .split(/^## (?:Coverage|材料情况)$/m)[0]
    .split('\n')
    .filter((line) => line && !line.startsWith('#'))
    .slice(0, 35)
    .join('\n');
