import { existsSync } from 'node:fs';
import { realpath, stat } from 'node:fs/promises';
import { isAbsolute, join, posix } from 'node:path';
import { z } from 'zod';
import { invalid, messageOf } from '../../base/errors.ts';
import { within } from '../../base/paths.ts';
import type { PrepareContext } from '../../steps/define/definition.ts';
import { type Days, dayReader, weekAround, weekName } from './days.ts';
import type { Language } from './entries/entry.ts';
import { pinPeriod } from './entries/period.ts';
import { MATERIALS } from './materials.ts';

const day = z.iso.date('must be a day such as 2026-10-26');
const who = z.string().trim().min(1).max(200);
const duration = z
  .string()
  .regex(/^(?:\d{1,4}(?:\.\d{1,3})?(?:ms|[wdhms])){1,6}$/, 'must be a duration such as 30m, 4h or 2d')
  .refine((text) => !/\d{4}(?:\.\d+)?w/.test(text), 'must be under 1000 weeks');
const pattern = z.string().trim().min(1).max(300);
const names = z.array(z.string()).max(50).optional();

const approval = z.strictObject({
  who: who.optional(),
  within: duration.optional(),
  only: z.array(who).min(1).max(100).optional().describe('The users who may answer'),
  quorum: z.int().min(1).max(100).optional().describe('How many different users must say yes'),
});

export const inputSchema = z.strictObject({
  folder: z.string().max(1000).optional().describe('A folder below materials/; by default all of it'),
  week: z
    .string()
    .regex(/^(?:latest|this|last|all|[1-9]\d{3}-W\d\d)$/, 'must be latest, this, last, all or a week such as 2026-W44')
    .optional()
    .describe('latest (the default: the latest week that the materials speak of), this, last, all, or 2026-W44'),
  from: day.optional().describe('The first day, in place of week'),
  to: day.optional().describe('The last day, in place of week'),
  language: z.enum(['en', 'zh']).optional().describe('By default that of the materials'),
  expect: z
    .array(z.union([pattern, z.strictObject({ pattern, who: who.optional(), within: duration.optional() })]))
    .max(100)
    .optional()
    .describe('Patterns of files that must be in the folder, such as minutes/*.md'),
  approve: z.union([z.boolean(), approval]).optional().describe('Show the draft and wait for a yes before delivering'),
  deliver: names.describe('Names of configured channels'),
  git: names.describe('Names of configured repos, whose commits and tags are read'),
  trackers: names.describe('Names of configured trackers, whose issues and pull requests are read'),
  formats: z
    .array(z.enum(['md', 'html', 'json', 'docx']))
    .optional()
    .describe('docx also writes report.docx; the others are always written'),
  model: z
    .union([z.string(), z.boolean()])
    .optional()
    .describe('A configured model, or true for the first, to read and edit with beside the rules'),
});

export type Asked = { who?: string; within?: string };
export type Expected = Asked & { pattern: string };

/** The input as it is stored: nothing in it depends on when a step runs. */
export type Input = Partial<Days> & {
  /** Below materials/, with no slash at either end; `.` for all of it. */
  folder: string;
  /** `latest`, `all` or a week's name. Absent when `from` and `to` were given. */
  week?: string;
  /** The day of the slot, or else of creation, in `timezone`. */
  today: string;
  timezone: string;
  language?: Language;
  expect: Expected[];
  approve: false | z.infer<typeof approval>;
  deliver: string[];
  git?: string[];
  trackers?: string[];
  formats?: ['docx'];
  model?: string;
};

const refusal = (field: string, message: string, remedy: string): Error =>
  invalid([{ path: [field], message }], remedy, 'input');

async function checkFolder(given: string, home: string): Promise<string> {
  const folder = posix.normalize(given.replaceAll('\\', '/')).replace(/(?<=.)\/$/, '');
  const refuse = (why: string, remedy = `Name a folder below ${MATERIALS}/, or leave it out for all of it.`): Error =>
    refusal('folder', `${folder === '.' ? `${MATERIALS}/` : JSON.stringify(given)} ${why}`, remedy);
  if (isAbsolute(given) || /^(?:\/|\.\.(?:\/|$))/.test(folder)) throw refuse(`is outside ${MATERIALS}/`);
  const real = await realpath(join(home, MATERIALS, folder)).catch((error: NodeJS.ErrnoException) => {
    if (error.code === 'EACCES') throw refuse('may not be read', "Give the daemon's user permission to read it.");
    if (folder.split('/')[0] === MATERIALS) {
      throw refuse(`does not exist below ${MATERIALS}/`, `Leave "${MATERIALS}" out: the name is relative to it.`);
    }
    throw refuse('does not exist', `Put the week's files in ${join(home, MATERIALS, folder)}, or name another folder.`);
  });
  if (!within(join(home, MATERIALS), real)) throw refuse(`is a link that leads outside ${MATERIALS}/`);
  if (!(await stat(real)).isDirectory()) throw refuse('is a file, not a folder');
  return folder;
}

function configured<Found>(field: string, key: string, get: () => Found): Found {
  try {
    return get();
  } catch (error) {
    throw refusal(field, messageOf(error), `Use a name from "${key}" in stepledger.config.json, or add it there.`);
  }
}

/** Without the period in it, a schedule's pattern would be met for ever by the first week's file. */
function pinPattern(given: string, { from, to }: Days): string {
  const values: Record<string, string> = { week: weekName(from), from, to };
  if (isAbsolute(given) || given.split('/').includes('..')) {
    throw refusal('expect', `${JSON.stringify(given)} is outside the folder`, 'Write patterns relative to the folder.');
  }
  return given.replace(/\{(week|from|to)\}/g, (_all, name: string) => values[name] ?? '');
}

export async function prepare(given: z.output<typeof inputSchema>, context: PrepareContext): Promise<Input> {
  const { home, timezone, channels, models, repos, trackers } = context;
  const { only, quorum = 1 } = typeof given.approve === 'object' ? given.approve : {};
  if (only && quorum > new Set(only).size)
    throw refusal(
      'approve.quorum',
      `${only.join(', ')} cannot reach a quorum of ${quorum}`,
      'Name more users in only.',
    );
  const today = dayReader(timezone)(context.slot ? Date.parse(context.slot) : context.now);
  const period = pinPeriod(given, today);
  const days = period.from && period.to ? { from: period.from, to: period.to } : weekAround(today);
  const pinned = (
    field: 'deliver' | 'git' | 'trackers',
    key: string,
    known: { get(name: string): unknown },
  ): string[] => [...new Set(given[field])].filter((name) => configured(field, key, () => known.get(name)));
  const deliver = pinned('deliver', 'channels', channels);
  const places = { git: pinned('git', 'repos', repos), trackers: pinned('trackers', 'trackers', trackers) };
  const elsewhere = places.git.length + places.trackers.length > 0;
  const modelName = given.model === true ? undefined : given.model;
  return {
    folder:
      elsewhere && !given.folder && !existsSync(join(home, MATERIALS))
        ? '.'
        : await checkFolder(given.folder ?? '.', home),
    ...period,
    today,
    timezone,
    ...(given.language && { language: given.language }),
    expect: (given.expect ?? [])
      .map((entry) => (typeof entry === 'string' ? { pattern: entry } : entry))
      .map((entry) => ({ ...entry, pattern: pinPattern(entry.pattern, days) })),
    approve: given.approve === true ? {} : (given.approve ?? false),
    deliver,
    ...(places.git.length > 0 && { git: places.git }),
    ...(places.trackers.length > 0 && { trackers: places.trackers }),
    ...(given.formats?.includes('docx') && { formats: ['docx'] }),
    ...(given.model !== undefined &&
      modelName !== false && { model: configured('model', 'models', () => models.get(modelName)).name }),
  };
}
