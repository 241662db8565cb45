import { expect, test } from 'vitest';
import { dropNoise } from '../../src/tasks/agent/context/text.ts';
import { call, finish, GOAL, plan, resultsOf, snapshotsOf, startAgent, uses, write } from './harness.js';

const prose = (lines) => Array.from({ length: lines }, (_, at) => `Line of plain prose, item ${at}.`).join('\n');
const read = (path, range) => uses('read_file', { path, ...range });
const model = { contextTokens: 8000 };
/** Each result is too small for a summary of its own, and about ten fill the context. */
const many = (count) =>
  Array.from({ length: count }, (_, at) => ({ text: `round-${at + 1}.`, ...read('materials/small') }));
const files = { 'materials/small': prose(55), 'materials/large': `HEAD\n${prose(150)}\nMIDDLE\n${prose(20)}\nTAIL` };

test('long output goes to a file, and the model gets its head, tail and path', async () => {
  const rig = await startAgent([read('materials/a'), finish()], {
    files: { 'materials/a': `HEAD\n${prose(3000)}\nTAIL` },
  });
  await rig.go({ strategy: 'none' });
  const [result] = rig.results();
  expect(result).toMatch(/HEAD.*left out.*TAIL/s);
  expect(result.length).toBeLessThan(17_000);
  expect(rig.home.read(`out/t/${/is in (\S+)\./.exec(result)[1]}`)).toContain('item 1500.');
  expect(rig.home.read('state/t/journal.jsonl')).not.toContain('item 1500.');
});

test('colours, progress bars and runs of one line are dropped', () => {
  expect(dropNoise('\x1b[31mred\x1b[0m\n10%\r100%\r\n\n\n\nsame\nsame\nsame\nsame\nend')).toBe(
    'red\n100%\n\nsame\n[the line above, 4 times in all]\nend',
  );
});

test.each([
  ['task-aware', true],
  ['per-result', false],
])('%s summarises a large result (with the goal and item: %s), but never a range', async (strategy, aware) => {
  const replies = [
    { calls: [plan(['Check tariffs', 'in_progress'])] },
    read('materials/large'),
    read('materials/large', { offset: 1 }),
  ];
  const rig = await startAgent(replies, { model, files });
  await rig.go({ strategy });
  expect(rig.summaries).toHaveLength(1);
  expect([GOAL, 'Check tariffs', 'MIDDLE'].map((words) => rig.summaries[0].text.includes(words))).toEqual([
    aware,
    aware,
    true,
  ]);
  expect(rig.results()[1]).toMatch(/A summary\..*HEAD.*TAIL.*\.agent\/outputs/s);
  expect(
    rig
      .results()
      .slice(1)
      .map((text) => text.includes('MIDDLE')),
  ).toEqual([false, true]);
});

test('old rounds are compressed in batches at 80%, each once, and what matters survives a poor summary', async () => {
  const early = [
    {
      text: 'I chose the 2026 tariff because it is current.',
      calls: [write('draft.md', 'x'), call('note', { text: 'A note' })],
    },
    read('materials/gone.csv'),
    read('materials/fees'),
  ];
  const rig = await startAgent([...early, ...many(9), ...Array(21).fill(read('materials/small')), finish()], {
    model,
    files: { ...files, 'materials/fees': 'Founded in 1901. Has 3 cranes. The harbour fee is 4817 euros.' },
    summary: (_request, number) => `digest-${number}.`,
  });
  const task = await rig.go();
  expect(task.phase).toBe('done');
  const peak = task.details.spending.peakTokens;
  expect(peak).toBeGreaterThan(8000 * 0.7);
  expect(peak).toBeLessThan(8000 * 0.82);
  expect(rig.summaries.length).toBeGreaterThan(1);
  expect(rig.summaries.length).toBeLessThan(8);
  const compressed = rig.summaries.flatMap(({ text }) => text.match(/(round|digest)-\d+\./g) ?? []);
  expect(compressed).toEqual(many(9).map(({ text }) => text));
  const last = rig.turns.at(-1);
  for (const kept of ['because it is current', 'draft.md', 'gone.csv does not exist', '4817', '[compressed rounds']) {
    expect(last.text).toContain(kept);
  }
  expect(snapshotsOf(last)).toEqual([expect.stringContaining('A note')]);
});

test('window drops old rounds and asks for no summary', async () => {
  const rig = await startAgent([...many(20), finish()], { model, files });
  await rig.go({ strategy: 'window' });
  expect(rig.summaries).toEqual([]);
  expect(rig.turns.at(-1).text).not.toContain('round-1.');
  expect(Math.max(...rig.turns.map(({ tokens }) => tokens))).toBeLessThan(8000);
});

test('none keeps everything, and blocks at the limit', async () => {
  const rig = await startAgent([...many(20), finish()], { files });
  const task = await rig.go({ strategy: 'none', contextTokens: 8000 });
  expect(task.blocked[0].what).toContain('contextTokens is 8000');
  expect([rig.summaries, resultsOf(rig.turns.at(-1)).length]).toEqual([[], rig.turns.length - 1]);
});
