// What the page writes into report.yaml, read back as the report reads it.
import { expect, test } from 'vitest';
import { parseSettings } from '../../src/tasks/weekly-report/team/settings.ts';
import { correctionsIn, Unfit, withCorrection, withoutCorrection } from '../../src/web/report/corrections-text.ts';

const ID = 'i3f2a9c41b';
const read = (source) => parseSettings(source, 'report.yaml');

/** Whether `after` is `before` with something put in at one place. */
function isInsertion(before, after) {
  let same = 0;
  while (same < before.length && before[same] === after[same]) same++;
  return after.endsWith(before.slice(same));
}

const FILES = {
  nothing: '',
  'only a comment': '# Ours',
  'no corrections': 'title:   Payments    # as in the wiki\npeople: {Ana: [ana-gh]}\n\n# the end',
  'an empty key': 'corrections:   # none yet\n  # - { match: x, drop: true }\ndates: day-first\n',
  'an empty list': 'corrections: []\ntitle: T\n',
  'a flow list': 'corrections: [\n  { match: lunch, drop: yes }, # noise\n]\n',
  'lines of flow maps':
    '# top\ncorrections:\n    - {match: lunch,   drop: true}   # noise\n\n# about dates\ndates: day-first\n',
  'block maps, not indented': 'corrections:\n- match: lunch  # noise\n  # why\n  drop: true\ntitle: T',
  'a block of text last': 'corrections:\n  - match: lunch\n    text: >\n      Lunch is\n      ordered\ntitle: T\n',
  'an indented document': '---\n  title: T\n  dates: day-first\n',
  'no-break spaces': 'corrections:\n\u00a0\u00a0- { match: lunch, drop: true }\n',
  JSON: '{"title": "T"}',
  'an alias': 'people: { Ana: &ana [ana-gh], Anna: *ana }\n',
};

test.each(Object.entries(FILES))('a correction is added to a file with %s, and taken back', (_name, source) => {
  const text = '“Card” payments: "live", #1 {at} last\\ 上线了';
  const changed = withCorrection(source, ID, { section: 'in_progress', text }, 'An item\nof two lines');
  const { corrections: before = [], ...rest } = read(source);
  expect(read(changed)).toEqual({ ...rest, corrections: [...before, { match: ID, section: 'in_progress', text }] });
  expect(isInsertion(source, changed)).toBe(true);

  const restored = withoutCorrection(changed, correctionsIn(changed).at(-1));
  expect({ ...read(restored), corrections: read(restored).corrections ?? [] }).toEqual({
    ...rest,
    corrections: before,
  });
  expect(restored.match(/#.*/g)).toEqual(source.match(/#.*/g));
});

test('changes to one item share its line, unless a later phrase could overrule it', () => {
  const moved = withCorrection('', ID, { section: 'risks' }, 'The vendor is late');
  const pinned = withCorrection(withCorrection(moved, 'i000000000', { drop: true }, 'Lunch'), ID, { pin: true }, '');
  expect(pinned.split('\n')[1]).toBe(`  - { match: ${ID}, section: risks, pin: true } # The vendor is late`);
  const overruled = withCorrection(`${pinned}  - { match: vendor, section: done }\n`, ID, { section: 'next' }, '');
  expect(read(overruled).corrections.at(-1)).toEqual({ match: ID, section: 'next' });
});

test("taking back a person's own correction leaves its neighbours' comments", () => {
  const source =
    'corrections:\n  # meals\n  - match: lunch\n    drop: Yes\n  # vendors\n  - { match: v, section: In Progress }\n';
  const [lunch, vendor] = correctionsIn(source);
  expect([lunch.drop, vendor.section]).toEqual([true, 'in_progress']);
  expect(withoutCorrection(source, lunch)).toBe(
    'corrections:\n  # meals\n  # vendors\n  - { match: v, section: In Progress }\n',
  );
});

test.each([
  'title: [',
  'corrections: none',
  'corrections:\n  - lunch\n',
  '- a list',
  'ignore: *.tmp',
  'title: T\n...\n',
])('a file that cannot be changed safely is refused: %j', (source) =>
  expect(() => withCorrection(source, ID, { drop: true }, '')).toThrow(Unfit),
);
