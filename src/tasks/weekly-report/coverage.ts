// What a report says of its own materials.
import { weekName } from './days.ts';
import { latestWeek } from './entries/period.ts';
import type { Selection } from './entries/select.ts';
import type { Input } from './input.ts';
import { pathOf } from './materials.ts';
import type { Coverage, Emptiness, FileResult, Trouble } from './report.ts';
import { missingFrom } from './steps/expect.ts';
import { causeOf, type Words } from './words/index.ts';

export async function coverageOf(
  input: Input,
  results: FileResult[],
  selections: Selection[],
  words: Words,
): Promise<Coverage> {
  const named = (test: (selection: Selection) => boolean): string[] =>
    selections.filter(test).map(({ sorted }) => sorted.file);
  const sum = (count: (selection: Selection) => number): number =>
    selections.reduce((total, each) => total + count(each), 0);
  const troubles = (partial: boolean): Trouble[] =>
    results.flatMap(({ file, sorted, problem }) =>
      problem && Boolean(sorted) === partial ? [{ file, reason: problem.reason, cause: causeOf(problem, words) }] : [],
    );
  const missing = await missingFrom(
    results.map(({ file }) => file),
    input.expect,
  );
  return {
    files: results.length,
    read: named(() => true),
    unreadable: troubles(false),
    partial: troubles(true),
    undated: named(({ entries }) => entries.some(({ when }) => !when)),
    outside: named(({ outside }) => outside),
    empty: named(
      ({ sorted, outside, leftovers }) =>
        sorted.items.length === 0 && !outside && !leftovers.some(({ doubt }) => doubt),
    ),
    missing: missing.map(({ pattern }) => pattern),
    ambiguous: named(({ ambiguous }) => ambiguous),
    itemsOutside: sum(({ others }) => others),
    unclassified: sum(({ outside, sorted }) => (outside ? 0 : sorted.unclassified)),
    backlog: sum(({ leftovers }) => leftovers.filter(({ backlog }) => backlog).length),
  };
}

/** Why there is no item, and what to do about it. */
export function emptinessOf(
  input: Input,
  selections: Selection[],
  coverage: Coverage,
  unsure: number,
  words: Words,
): Emptiness {
  const folder = `${pathOf(input.folder)}/`;
  if (coverage.files === 0) return { reason: 'no-materials', note: words.empty.noMaterials(folder) };
  if (unsure > 0) return { reason: 'unsure', note: words.empty.unsure(unsure) };
  const files = selections.filter(({ outside }) => outside).map(({ sorted }) => sorted);
  const days = files.flatMap(({ dates }) => dates.flatMap(({ from, to }) => [from, to])).sort();
  const [from, to] = [days[0], days.at(-1)];
  const latest = latestWeek(files, input.today);
  if (!from || !to || !latest) return { reason: 'nothing-found', note: words.empty.nothingFound(folder) };
  return {
    reason: 'other-dates',
    covered: { from, to },
    note: words.empty.otherDates(words.days({ from, to }), weekName(latest.from), folder),
  };
}
