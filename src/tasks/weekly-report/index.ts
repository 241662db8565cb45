import { task } from '../../steps/define/task.ts';
import { Pool } from './apart/pool.ts';
import { expectFiles, hasArrived } from './expect.ts';
import { type Input, inputSchema, prepare } from './input.ts';
import { MATERIALS, pathOf } from './materials.ts';
import { listMaterials, readMaterial, stillHolds, summarise } from './read-step.ts';
import type { Report } from './report.ts';
import {
  approveReport,
  composeReport,
  type Delivery,
  deliverReport,
  type Result,
  resultOf,
  writeReport,
} from './report-steps.ts';
import { plural, WORDS } from './words.ts';

function goal({ folder, from, to }: Input): string {
  const source = `from ${pathOf(folder)}/`;
  return from && to ? `Weekly report for ${WORDS.en.days({ from, to })}, ${source}` : `Weekly report ${source}`;
}

function weeklyReport(pool: Pool) {
  const description = "A week's notes, exports and mail in materials/, sorted into one report";
  const read = readMaterial.bind(null, pool);
  const compose = composeReport.bind(null, pool);
  const write = writeReport.bind(null, pool);
  const approve = approveReport.bind(null, pool);
  const deliver = deliverReport.bind(null, pool);
  return (
    task('weekly-report', { description, input: inputSchema, prepare, goal, evidenceIn: [MATERIALS, 'out'] })
      .step('files', { summary: (files: string[]) => plural(files.length, 'file') }, listMaterials)
      .each('read', { over: 'files', verify: stillHolds, summary: summarise }, read)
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
        { needs: ['files', 'read', 'expect'], summary: ({ items }: Report) => plural(items.length, 'item') },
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

export default weeklyReport(new Pool());
