// A team's own layout, in Liquid. It can read the report and nothing else.
import { Liquid, LiquidError } from 'liquidjs';
import { Fatal } from '../../../base/errors.ts';
import { SECTIONS } from '../entries/entry.ts';
import type { Report } from '../report.ts';
import { escaped } from './markdown.ts';
import { oneLine } from './outline.ts';

const NAMES = [
  'title',
  'language',
  'period',
  'empty',
  'counts',
  'highlights',
  'items',
  'check',
  'since',
  'coverage',
  'sections',
];

/** Throws Fatal, naming the line of a mistake. */
export function fillTemplate({ path, text }: { path: string; text: string }, report: Report): string {
  const liquid = new Liquid({
    templates: {},
    ownPropertyOnly: true,
    strictFilters: true,
    timezoneOffset: 0,
    locale: report.language,
    renderLimit: 5000,
    memoryLimit: 50_000_000,
    outputEscape: (value) => escaped(String(value ?? '').replace(/\S(?:[\s\S]*\S)?/, oneLine)),
  });
  // These would read other files, or make two runs differ.
  for (const tag of ['include', 'render', 'layout']) delete liquid.tags[tag];
  delete liquid.filters.sample;
  const refusal = (line: number | undefined, message: string): Fatal =>
    new Fatal(`${path}, line ${line}: ${message}. Correct it, and retry the task.`);
  const clock = /['"](?:now|today)['"] *\| *date/.exec(text);
  if (clock)
    throw refusal(text.slice(0, clock.index).split('\n').length, 'a report has no time of writing; use period.to');
  const ranked = report.items.toSorted((a, b) => (a.rank ?? 0) - (b.rank ?? 0));
  const sections = Object.fromEntries(SECTIONS.map((name) => [name, ranked.filter(({ section }) => section === name)]));
  try {
    const parsed = liquid.parse(text);
    const [name, [use] = []] =
      Object.entries(liquid.analyzeSync(parsed, { partials: false }).globals).find(([each]) => !NAMES.includes(each)) ??
      [];
    if (name) throw refusal(use?.location.row, `the report has no "${name}". It has ${NAMES.join(', ')}`);
    return liquid.renderSync(parsed, { ...report, sections });
  } catch (error) {
    if (!(error instanceof LiquidError)) throw error;
    throw refusal(error.token.getPosition()[0], error.message.replace(/, line:\d+, col:\d+$/, ''));
  }
}
