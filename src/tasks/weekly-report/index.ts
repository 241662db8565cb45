import { task } from '../../steps/define/task.ts';
import { Pool } from './apart/pool.ts';
import { type Input, inputSchema, prepare } from './input.ts';
import { MATERIALS, pathOf } from './materials.ts';
import type { Composed } from './report.ts';
import { composeReport, hasSameSettings, type Result, resultOf, writeReport } from './steps/compose.ts';
import { approveReport, type Delivery, deliverReport } from './steps/deliver.ts';
import { expectFiles, hasArrived } from './steps/expect.ts';
import type { GitResult } from './steps/git.ts';
import { listHolds, listMaterials, readMaterial, stillHolds, summarise } from './steps/read.ts';
import { SettingsFiles } from './team/settings-files.ts';
import { plural, WORDS } from './words/index.ts';

function goal({ folder, from, to, git = [], trackers = [] }: Input): string {
  const source = `from ${[`${pathOf(folder)}/`, ...new Set([...git, ...trackers])].join(', ')}`;
  return from && to ? `Weekly report for ${WORDS.en.days({ from, to })}, ${source}` : `Weekly report ${source}`;
}

function weeklyReport(pool: Pool, team: SettingsFiles) {
  const description = "A week's notes, exports and mail in materials/, sorted into one report";
  const read = readMaterial.bind(null, pool, team);
  const compose = composeReport.bind(null, pool, team);
  const write = writeReport.bind(null, pool);
  const approve = approveReport.bind(null, pool);
  const deliver = deliverReport.bind(null, pool);
  return (
    task('weekly-report', { description, input: inputSchema, prepare, goal, evidenceIn: [MATERIALS, 'out'] })
      .step(
        'files',
        { verify: listHolds.bind(null, team), summary: (files: string[]) => plural(files.length, 'file') },
        listMaterials.bind(null, team),
      )
      .each('read', { over: 'files', verify: stillHolds.bind(null, team), summary: summarise }, read)
      .each(
        'git',
        {
          over: ({ git = [] }) => git,
          needs: [],
          when: ({ git }) => git !== undefined,
          verify: async ({ result }: { result: GitResult }) =>
            !result?.path || (await import('./steps/git.ts')).isCurrent(result),
          summary: summarise,
        },
        async (context) => (await import('./steps/git.ts')).readRepository(context),
      )
      .each(
        'tracker',
        {
          over: ({ trackers = [] }) => trackers,
          needs: [],
          when: ({ trackers }) => trackers !== undefined,
          summary: summarise,
        },
        async (context) => (await import('./steps/tracker.ts')).readTracker(context),
      )
      // It needs nothing, so that "go on without it" still stands after other materials change.
      .step(
        'expect',
        {
          needs: [],
          when: ({ expect }) => expect.length > 0,
          wakeWhen: hasArrived,
          summary: ({ without }) => (without.length > 0 ? `going on without ${without.join(', ')}` : 'all there'),
        },
        expectFiles,
      )
      .step(
        'compose',
        {
          needs: ['files', 'read', 'git', 'tracker', 'expect'],
          verify: hasSameSettings,
          summary: ({ items }: Composed) => plural(items.length, 'item'),
        },
        compose,
      )
      .step('write', { needs: ['compose'], summary: ({ report }: Result) => report }, write)
      .step(
        'approve',
        {
          needs: ['compose', 'write'],
          when: ({ approve }) => approve !== false,
          summary: (approved: boolean) => (approved ? 'approved' : 'not approved'),
        },
        approve,
      )
      .each(
        'deliver',
        {
          over: ({ deliver }) => deliver,
          needs: ['compose', 'write', 'approve'],
          when: ({ deliver }) => deliver.length > 0,
          concurrency: 50,
          summary: ({ sent, parts }: Delivery) =>
            sent ? `sent in ${plural(parts, 'part')}` : 'not sent: not approved',
        },
        deliver,
      )
      .step(
        'finish',
        {
          needs: ['compose', 'approve', 'deliver'],
          when: ({ approve, deliver }) => approve !== false || deliver.length > 0,
        },
        resultOf,
      )
  );
}

export default weeklyReport(new Pool(), new SettingsFiles());
