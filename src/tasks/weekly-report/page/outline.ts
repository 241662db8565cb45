// The report laid out once, as plain strings. Each rendering only escapes it and adds its own markup.
import { clip } from '../../../base/text.ts';
import type { Section, Source } from '../entries/entry.ts';
import { firstPage, groupBy } from '../ranking/first-page.ts';
import type { Coverage, Item, Report, Since } from '../report.ts';
import { WORDS, type Words } from '../words/index.ts';

export type Bullet = { text: string; cite?: string; quote?: string };
type Group = { label?: string; bullets: Bullet[]; more?: string };
export type Part = { id: string; heading: string; note?: string; groups: Group[]; more?: string };
export type Outline = {
  words: Words;
  title: string;
  /** Why the report is empty. It then has no counts and no sections. */
  note?: string;
  counts: { id: Section; label: string; count: number }[];
  page: Part[];
  /** What did not fit on the page. Past `room` bullets it is left out altogether, and `cut` is true. */
  rest: Part[];
  cut: boolean;
};

const ORDER: readonly Section[] = ['risks', 'done', 'in_progress', 'decisions', 'next'];
const SINCE_ITEMS = 5;
const FILE_NAMES = 8;
const HIGHLIGHT_CHARS = 200;

/** Line breaks and direction overrides in a material must not rearrange the report. */
export const oneLine = (text: string): string =>
  text
    .replace(/[\u202a-\u202e\u2066-\u2069]/g, '')
    .replace(/[\s\p{Cc}]+/gu, ' ')
    .trim();

export function citeOf({ file, line, sheet, row, page, commit }: Source, words: Words): string {
  if (commit && !line) return `${file} ${commit.slice(0, 7)}`;
  if (file.startsWith('tracker:')) return file;
  if (page) return `${file} ${words.page(page)}`;
  if (line) return `${file}:${line}`;
  return row ? `${file}${sheet ? words.aside(sheet) : ''} ${words.row(row)}` : file;
}

/** As a word of its own: "Ed" is not in "fixed". */
function mentions(text: string, name: string): boolean {
  const around = text.toLowerCase().split(name.toLowerCase());
  return around.slice(1).some((after, index) => !/[a-z\d]/.test((around[index]?.slice(-1) ?? '') + after.slice(0, 1)));
}

/** `label` is the heading above the item, which need not be said again. */
function bulletOf(item: Item & { weeks?: number }, words: Words, label?: string): Bullet {
  const { owner, project, key, due, weeks, source, section } = item;
  // A key in brackets at the end joins the other asides, so that there is one pair of brackets.
  const text = key && item.text.endsWith(` (${key})`) ? item.text.slice(0, -key.length - 3) : item.text;
  const unsaid = (name: string | undefined): name is string => (name ? name !== label && !mentions(text, name) : false);
  // A commit's subject often has a colon of its own.
  const author = source.commit !== undefined;
  const asides = [
    author && unsaid(owner) && owner,
    unsaid(project) && project,
    unsaid(key) && key,
    due && section !== 'done' && words.due(due),
    weeks && words.weeks(weeks),
  ].filter(Boolean);
  const lead = !author && unsaid(owner) ? owner + words.colon : '';
  return {
    text: oneLine(lead + text + (asides.length > 0 ? words.aside(asides.join(words.comma)) : '')),
    cite: oneLine(citeOf(source, words)),
    quote: oneLine(source.quote).slice(0, 300),
  };
}

/** Done work goes by project or by owner, whichever more of it has, once there is enough of it to need headings. */
function groupsOf(section: Section, items: Item[], words: Words): Group[] {
  // Ranked commits are read as a list of changes, and their authors come and go.
  if (items.filter(({ source, project }) => source.commit && !project).length * 2 > items.length)
    return [{ bullets: items.map((item) => bulletOf(item, words)) }];
  const having = (field: 'project' | 'owner'): number => items.filter((item) => item[field]).length;
  const field = having('project') * 2 > items.length || having('project') > having('owner') ? 'project' : 'owner';
  const groups = [...groupBy(items, (item) => item[field] ?? '')].sort(([a], [b]) => Number(!a) - Number(!b));
  if (section !== 'done' || groups.length < 2 || items.length < groups.length * 2) {
    const bullets = groups.flatMap(([, found]) => found.map((item) => bulletOf(item, words)));
    return bullets.length > 0 ? [{ bullets }] : [];
  }
  return groups.map(([name, found]) => ({
    label: oneLine(name) || words.other,
    bullets: found.map((item) => bulletOf(item, words, name)),
  }));
}

function sincePart(since: Since, words: Words, from: number, to?: number): Part {
  const groups = (['done', 'carried', 'unmentioned'] as const).flatMap((kind) => {
    const bullets = since[kind].slice(from, to).map((item) => bulletOf(item, words));
    const left = since[kind].length - from - bullets.length;
    return bullets.length > 0
      ? [{ label: words.since[kind], bullets, ...(left > 0 && { more: words.more(left) }) }]
      : [];
  });
  const compared = words.comparedWith(words.days(since.period));
  const note = groups.length > 0 ? compared : `${compared} ${words.since.nothing}`;
  return { id: 'since', heading: words.since.heading, groups, ...(from === 0 && { note }) };
}

const some = (names: string[], most: number, words: Words): string =>
  [...names.slice(0, most), ...(names.length > most ? [words.more(names.length - most)] : [])].join(words.comma);

export const ambiguityOf = ({ ambiguous = [] }: Coverage, words: Words): string | undefined =>
  ambiguous.length > 0 ? oneLine(words.ambiguous(some(ambiguous, FILE_NAMES * 2, words))) : undefined;

function coveragePart({ coverage, check = [] }: Report, words: Words): Part {
  const { coverage: labels, colon } = words;
  const lines = [
    words.read(
      coverage.read.length,
      coverage.files,
      coverage.read.some((name) => /^(?:git|tracker):/.test(name)),
    ),
  ];
  if (coverage.missing.length > 0) lines.push(labels.missing + colon + coverage.missing.join(words.comma));
  const ambiguity = ambiguityOf(coverage, words);
  if (ambiguity) lines.push(ambiguity);
  if (check.length > 0) lines.push(words.unsure(check.length));
  for (const kind of ['unreadable', 'partial'] as const) {
    for (const [cause, troubles] of groupBy(coverage[kind], (trouble) => trouble.cause)) {
      const names = troubles.map(({ file }) => file);
      lines.push(`${labels[kind]}${colon}${some(names, FILE_NAMES * 2, words)} — ${cause}`);
    }
  }
  for (const kind of ['undated', 'outside', 'empty'] as const) {
    if (coverage[kind].length > 0) lines.push(labels[kind] + colon + some(coverage[kind], FILE_NAMES, words));
  }
  if (coverage.itemsOutside + coverage.unclassified > 0)
    lines.push(words.leftOut(coverage.itemsOutside, coverage.unclassified));
  if (coverage.backlog) lines.push(words.backlog(coverage.backlog));
  if (coverage.model) lines.push(words.model(coverage.model));
  return {
    id: 'coverage',
    heading: labels.heading,
    groups: [{ bullets: lines.map((line) => ({ text: oneLine(line) })) }],
  };
}

export function outlineOf(report: Report, room = Number.POSITIVE_INFINITY): Outline {
  const { since, highlights = [], empty } = report;
  const words = WORDS[report.language];
  const items = report.items.toSorted((a, b) => (a.rank ?? 0) - (b.rank ?? 0));
  // A report that an older release composed has no ranks. Its page must come out as it did, since an approval is bound to it.
  const cited = ({ also = [] }: Item): number => also.length;
  const shown = report.check
    ? new Set(items.filter(({ page }) => page))
    : firstPage(items.toSorted((a, b) => cited(b) - cited(a)));
  const page: Part[] = [];
  const rest: Part[] = [];
  const bullets = highlights.map(({ id, section, text }): Bullet => {
    const bullet = bulletOf(
      { ...(items.find((item) => item.id === id) as Item), text: clip(text, HIGHLIGHT_CHARS) },
      words,
    );
    return { text: section === 'done' ? bullet.text : words.leads[section] + words.colon + bullet.text };
  });
  if (bullets.length > 0) page.push({ id: 'highlights', heading: words.highlights, groups: [{ bullets }] });
  for (const id of empty ? [] : ORDER) {
    const heading = words.sections[id];
    const first = items.filter((item) => item.section === id && shown.has(item));
    const others = items.filter((item) => item.section === id && !shown.has(item));
    const chores = id === 'done' ? others.filter(({ chore }) => chore).length : 0;
    const more = [
      others.length > chores && words.more(others.length - chores),
      chores > 0 && words.chores(chores),
    ].filter(Boolean);
    page.push({
      id,
      heading,
      groups: groupsOf(id, first, words),
      ...(first.length + others.length === 0 && { note: words.none }),
      ...(more.length > 0 && { more: more.join(words.comma) }),
    });
    rest.push({ id, heading, groups: groupsOf(id, others, words) });
  }
  if (since) page.push(sincePart(since, words, 0, SINCE_ITEMS));
  if (since) rest.push(sincePart(since, words, SINCE_ITEMS));
  page.push(coveragePart(report, words));
  const cut = rest.flatMap(({ groups }) => groups).reduce((sum, { bullets }) => sum + bullets.length, 0) > room;
  return {
    words,
    title: oneLine(report.title),
    ...(empty && { note: oneLine(empty.note) }),
    counts: (empty ? [] : ORDER).map((id) => ({ id, label: words.sections[id], count: report.counts[id] })),
    page,
    rest: cut ? [] : rest.filter(({ groups }) => groups.length > 0),
    cut,
  };
}
