// The way through: sources, entries, topics, ranking. The page is made from what this returns.
import { coverageOf, emptinessOf } from './coverage.ts';
import { type Days, weekAround } from './days.ts';
import { SECTIONS, type SortedFile } from './entries/entry.ts';
import { reportLanguage } from './entries/language.ts';
import { namer } from './entries/names.ts';
import { latestWeek } from './entries/period.ts';
import { select } from './entries/select.ts';
import { settleYears } from './entries/years.ts';
import type { Input } from './input.ts';
import { type Ranked, rank } from './ranking/rank.ts';
import type { Weighed } from './ranking/weigh.ts';
import type { Check, Counts, FileResult, Item, ModelTally, Report } from './report.ts';
import { type Candidate, earlierReport } from './steps/earlier.ts';
import { correct, type Unplaced } from './team/correct.ts';
import { corrector } from './team/corrections.ts';
import type { Settings } from './team/settings.ts';
import { withBotsRolledUp } from './topics/bots.ts';
import { compare } from './topics/since.ts';
import { identifier, topicsOf } from './topics/topics.ts';
import { applyEdits, type Edits } from './with-model/edits.ts';
import { WORDS, type Words } from './words/index.ts';

export type ComposeJob = {
  input: Input;
  results: FileResult[];
  candidates: Candidate[];
  settings: Settings;
  edits?: Edits;
};

function periodOf({ from, to, week, today }: Input, files: SortedFile[]): Days | undefined {
  if (from && to) return { from, to };
  return week === 'all' ? undefined : latestWeek(files, today);
}

function itemOf(topic: Weighed & Partial<Ranked> & Pick<Item, 'openSince'>, words: Words): Item {
  const {
    id,
    section,
    text,
    owner,
    project,
    key,
    url,
    when,
    earlier,
    due,
    source,
    also,
    openSince,
    rank,
    page,
    chore,
  } = topic;
  const why = words.why[topic.basis ?? 'rules'](topic.said ?? '');
  const days = when && { from: when.from, to: when.to };
  return {
    id,
    section,
    text,
    owner,
    project,
    key,
    url,
    when: days,
    earlier,
    due,
    why,
    rank,
    page,
    chore,
    openSince,
    source,
    also,
  };
}

function checkOf({ id, text, source, doubt, said = '', guess, when }: Unplaced, words: Words): Check[] {
  const readings = when?.or ? [when, when.or].map(words.days).join(words.or) : '';
  return doubt ? [{ id, text, source, why: words.doubts[doubt](doubt === 'date-order' ? readings : said), guess }] : [];
}

function tallyOf(results: FileResult[], edited: ModelTally): ModelTally {
  const sum = (key: keyof ModelTally): number =>
    results.reduce((total, { model }) => total + (model?.[key] ?? 0), edited[key] ?? 0);
  return {
    ...edited,
    added: sum('added'),
    condensed: sum('condensed'),
    dropped: sum('dropped'),
    unusable: sum('unusable'),
  };
}

export async function compose({ input, results, candidates, settings, edits }: ComposeJob): Promise<Report> {
  const files = settleYears(results.flatMap(({ sorted }) => sorted ?? []));
  const period = periodOf(input, files);
  const selections = files.map((file) => select(file, { period, all: input.week === 'all' }));
  const used = selections.filter(({ outside }) => !outside).map(({ sorted }) => sorted);
  const language = input.language ?? reportLanguage(used.length > 0 ? used : files);
  const words = WORDS[language];

  const named = namer(settings);
  const idOf = identifier();
  const leftovers = selections.flatMap((each) => each.leftovers).map(named);
  const found = topicsOf(selections.flatMap(({ entries }) => entries).map(named), leftovers, idOf).map((topic) =>
    topic.basis === 'tag' ? { ...topic, text: words.tagged(topic.text) } : topic,
  );
  // A line that lifted a risk has become a topic.
  const taken = new Set(found.map(({ source }) => source));
  const unplaced = leftovers.filter(({ source }) => !taken.has(source)).map((line) => ({ ...line, id: idOf(line) }));
  const changeOf = corrector(settings.corrections);
  const edited = applyEdits(correct(found, unplaced, changeOf), edits, changeOf);
  const topics = withBotsRolledUp(edited.topics, words);

  // A report on undated notes stands for the week in which it was asked for.
  const standsFor = period ?? weekAround(input.today);
  const earlier = topics.length > 0 ? await earlierReport(candidates, standsFor) : undefined;
  const still = earlier && { ...earlier, items: earlier.items.filter((item) => !changeOf(item)?.drop) };
  const compared = still && compare(still, topics, standsFor);
  const { ranked, highlights } = rank(compared?.topics ?? topics, edits?.rank);

  const sections = SECTIONS.map((name) => [name, ranked.filter(({ section }) => section === name)] as const);
  const check = edited.unplaced.flatMap((line) => checkOf(line, words));
  const coverage = await coverageOf(input, results, selections, words);
  return {
    title: settings.title ? settings.title + (period ? words.colon + words.days(period) : '') : words.title(period),
    language,
    period: period ?? null,
    ...(ranked.length === 0 && { empty: emptinessOf(input, selections, coverage, check.length, words) }),
    counts: Object.fromEntries(sections.map(([name, some]) => [name, some.length])) as Counts,
    highlights: (edited.highlights.length > 0 ? edited.highlights : highlights).map(
      ({ id, section, text, source }) => ({ id, section, text, source }),
    ),
    items: sections.flatMap(([, some]) => some.map((topic) => itemOf(topic, words))),
    check,
    since: compared
      ? {
          period: still.period,
          done: compared.done.map((topic) => itemOf(topic, words)),
          carried: compared.carried.map((topic) => ({ ...itemOf(topic, words), weeks: topic.weeks })),
          unmentioned: compared.unmentioned.map(({ rank: _rank, page: _page, ...item }) => item),
        }
      : null,
    coverage: { ...coverage, ...(input.model && { model: { name: input.model, ...tallyOf(results, edited.tally) } }) },
  };
}
