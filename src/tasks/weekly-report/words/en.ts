import { partsOf, plural, VERSION, type Words } from './words.ts';

const MONTHS = 'January February March April May June July August September October November December'.split(' ');
const englishDay = (day: string): string => `${partsOf(day)[2]} ${MONTHS[partsOf(day)[1] - 1]}`;

export const en: Words = {
  tag: 'en',
  title: (period) => (period ? `Weekly report: ${en.days(period)}` : 'Weekly report'),
  days({ from, to }) {
    const [year, month, day] = partsOf(from);
    const [lastYear, lastMonth] = partsOf(to);
    const last = `${englishDay(to)} ${lastYear}`;
    if (from === to) return last;
    if (year !== lastYear) return `${englishDay(from)} ${year} to ${last}`;
    return `${month === lastMonth ? day : englishDay(from)} to ${last}`;
  },
  sections: { risks: 'Risks', done: 'Done', in_progress: 'In progress', decisions: 'Decisions', next: 'Next week' },
  highlights: 'Highlights',
  leads: { risks: 'Risk', in_progress: 'In progress', decisions: 'Decision', next: 'Next week' },
  none: 'none found in the materials',
  chores: (count) => `+${plural(count, 'chore')}`,
  automated: (count) => plural(count, 'automated update'),
  tagged: (tag) => `${VERSION.test(tag) ? 'Released' : 'Tagged'} ${tag}`,
  why: {
    correction: () => 'a correction in report.yaml',
    status: (said) => (said ? `its status, "${said}"` : 'its status'),
    commit: () => 'it is a commit',
    tag: () => 'it is a tag on the default branch',
    marker: () => 'its checkbox or marker',
    heading: () => 'its heading or label',
    model: () => 'the model, from its quote',
    verb: () => 'its wording',
    rules: () => 'its heading, marker or wording',
  },
  doubts: {
    status: (said) => `the status "${said}" is not known; add it to statuses in report.yaml`,
    date: (said) => `its date, "${said}", cannot be read`,
    'date-order': (said) => `its date is ambiguous, ${said}; set dates in report.yaml`,
    verb: () => 'it has no status, and its words and their context disagree',
  },
  or: ' or ',
  guess: (section) => `perhaps ${section}`,
  checkThese: 'Left out as unsure. A correction in report.yaml places each for good:',
  unsure: (count) => `Left out for the author to check: ${plural(count, 'line')}`,
  ambiguous: (files) =>
    `Ambiguous dates: ${files} — day or month first? Put "dates: day-first" or "dates: month-first" in report.yaml`,
  backlog: (count) => `Backlog, not planned: ${plural(count, 'ticket')}`,
  empty: {
    noMaterials: (folder) =>
      `Nothing to report: there are no materials. Put notes, exports or mail in ${folder}, or name git or trackers in the input.`,
    otherDates: (covered, week, folder) =>
      `Nothing to report: no materials are from this period. They cover ${covered}. Ask for the week ${week}, or add this period's to ${folder}.`,
    unsure: (count) =>
      `Nothing to report for certain. See check in report.json, which has ${plural(count, 'line')} for the author to settle.`,
    nothingFound: (folder) =>
      `Nothing to report: no work of this period was found. Coverage says what was read. Add notes, exports or mail to ${folder}.`,
  },
  more: (count) => `+${count} more`,
  colon: ': ',
  comma: ', ',
  aside: (text) => ` (${text})`,
  due: (day) => `due ${englishDay(day)}`,
  row: (row) => `row ${row}`,
  page: (page) => `page ${page}`,
  other: 'Other',
  since: {
    heading: 'Since last week',
    done: 'Planned and now done',
    carried: 'Carried over',
    unmentioned: 'Not mentioned again',
    nothing: 'It left nothing open.',
  },
  comparedWith: (days) => `Compared with the report for ${days}.`,
  weeks: (count) => `carried over for ${plural(count, 'week')}`,
  coverage: {
    heading: 'Coverage',
    missing: 'Expected but missing',
    unreadable: 'Unreadable',
    partial: 'Read in part',
    undated: 'Undated, and counted',
    outside: 'Outside the period',
    empty: 'Nothing found in',
  },
  read: (read, files, places) => `Read ${read} of ${plural(files, places ? 'source' : 'file')}`,
  leftOut: (outside, unclassified) =>
    `Left out: ${[outside && `${plural(outside, 'item')} from other dates`, unclassified && plural(unclassified, 'unclassified line')].filter(Boolean).join(' and ')}`,
  model: ({ name, added, condensed, moved, merged, dropped, unusable }) =>
    `Model ${name}: ${plural(added, 'item')} added, ${condensed} condensed, ${moved || merged ? `${moved} moved, ${merged} merged, ` : ''}${dropped} dropped for a quote that is not in its source${unusable ? `, ${plural(unusable, 'unusable answer')}` : ''}`,
  rest: 'Further items',
  restElsewhere: 'Every item is in report.html and report.json.',
  causes: {
    unsupported: 'unsupported kind of file',
    'old-office': 'an old Office format; save it as docx or xlsx',
    'unknown-json': 'JSON, but not a Slack export, a Trello board or a list of issues',
    encrypted: 'encrypted; save a copy without the password',
    scanned: 'scanned, or with no text that can be extracted; run it through OCR',
    corrupt: 'corrupt; save or export it again',
    binary: 'binary or corrupt data, not text',
    'too-large': 'too large: the limit is 50 MiB',
    'unpacks-too-large': 'too large when unpacked: the limit is 200 MiB',
    'out-of-memory': 'too large to read within the memory limit; split it',
    'too-slow': 'too large to read within the time limit; split it',
    outside: 'a link that leads outside materials/',
    'not-a-file': 'a broken link, or not a regular file',
    forbidden: 'no permission to read it',
    attachments: 'attachments are not read; save them into the folder',
    'scanned-pages': 'some pages are scanned or blank',
    'no-titles': 'a table has statuses but no titles; fill a column named Task or Summary',
    'too-many-items': 'too many items; the oldest were left out',
    skipped: 'a person skipped it',
  },
};
