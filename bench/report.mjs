// A real daemon makes a report from 100 mixed files, and another from 1,000. Memory counts its runner and reading process too.
// Then one week of commits is reported from a repository that has nothing else, and from one with 100,000 before it.

import { join } from 'node:path';
import { setTimeout as pause } from 'node:timers/promises';
import { docx, eml, pdf, slack, xlsx } from '../test/report/files.js';
import { makeRepository } from '../test/report/repository.js';
import { timed, withDaemon, withHome } from './rig/daemon.mjs';
import { atMost, row } from './rig/rows.mjs';

const ITEMS_A_FILE = 10;
const THINGS = ['basket total', 'address form', 'search filter', 'gift card', 'stock feed'];

const notes = (lines) => ['# Update, 28 October 2026', '## Done', ...lines.map((line) => `- ${line}`)];
const table = (lines) => [['Title', 'Status', 'Updated'], ...lines.map((line) => [line, 'Done', '2026-10-28'])];
const KINDS = Object.entries({
  md: (lines) => notes(lines).join('\n'),
  txt: (lines) => ['Done:', ...lines.map((line) => `- ${line}`)].join('\r\n'),
  csv: (lines) => table(lines).join('\n'),
  xlsx: (lines) => xlsx({ Issues: table(lines) }),
  docx: (lines) => docx(notes(lines)),
  pdf: (lines) => pdf([notes(lines).map((line) => line.replace('##', '#'))]),
  eml: (lines) => eml(lines.map((line) => `- ${line}`).join('\n')),
  json: (lines) => slack(...lines.map((text) => ({ text }))),
});

function material(_, file) {
  const [ending, write] = KINDS[file % KINDS.length];
  const line = (_, n) => `Fixed the ${THINGS[n % THINGS.length]} of shop ${file * ITEMS_A_FILE + n}`;
  return [`materials/notes-${file}.${ending}`, write(Array.from({ length: ITEMS_A_FILE }, line))];
}

async function measure(daemon, files) {
  const finished = timed(async () => {
    const { counts } = (await daemon.run({ type: 'weekly-report' })).result;
    if (counts.done !== files * ITEMS_A_FILE) throw new Error(`${files} files gave ${counts.done} items`);
  });
  let peak = 0;
  for (;;) {
    const seconds = await Promise.race([pause(200), finished]);
    peak = Math.max(peak, daemon.megabytes());
    if (seconds) return { seconds, peak };
  }
}

const reportOn = (files) =>
  withHome(Object.fromEntries(Array.from({ length: files }, material)), (home) =>
    withDaemon(home, (daemon) => measure(daemon, files)),
  );

const WEEK_COMMITS = 200;

function history(dir, commits) {
  const end = Date.parse('2026-10-30T12:00:00Z') / 1000;
  const commit = (_, n) => {
    const back = commits - 1 - n;
    const at = back < WEEK_COMMITS ? end - back * 1200 : end - 6 * 86_400 - (back - WEEK_COMMITS) * 3000;
    const tag = back % 200 === 0 ? `reset refs/tags/v1.${n}\nfrom refs/heads/main\n` : '';
    return `commit refs/heads/main\ncommitter Ana <ana@example.com> ${at} +0000\ndata <<END\nFix the total of shop ${n}\nEND\n\n${tag}`;
  };
  makeRepository(dir).git(['fast-import', '--quiet'], { input: Array.from({ length: commits }, commit).join('') });
}

/** The best of five reports on each, in turns. */
const historyRatio = () =>
  withHome(
    { 'stepledger.config.json': JSON.stringify({ timezone: 'UTC', repos: { short: 'short', long: 'long' } }) },
    (home) => {
      history(join(home, 'short'), WEEK_COMMITS);
      history(join(home, 'long'), 100_000);
      return withDaemon(home, async (daemon) => {
        const best = { short: Number.POSITIVE_INFINITY, long: Number.POSITIVE_INFINITY };
        for (const name of Array(5).fill(Object.keys(best)).flat()) {
          const seconds = await timed(async () => {
            const { counts } = (await daemon.run({ type: 'weekly-report', input: { git: [name], week: '2026-W44' } }))
              .result;
            if (counts.done !== WEEK_COMMITS + 1) throw new Error(`The ${name} history gave ${counts.done} items`);
          });
          best[name] = Math.min(best[name], seconds);
        }
        return best.long / best.short;
      });
    },
  );

export default async function report() {
  const small = await reportOn(100);
  const large = await reportOn(1000);
  return [
    atMost('Report of 100 mixed files', small.seconds, 's', 5),
    row('Report of 1,000 mixed files', large.seconds, 's'),
    atMost('1,000 files against 100', large.seconds / small.seconds, 'times', 12),
    atMost('A week of a repository of 100,000 commits, against that week alone', await historyRatio(), 'times', 2),
    atMost('Peak memory for 1,000 files, with its runner and reading process', large.peak, 'MB', 300),
  ];
}
