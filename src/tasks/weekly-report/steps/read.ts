// The steps files and read[<path>].
import { createHash } from 'node:crypto';
import { existsSync } from 'node:fs';
import { join, posix } from 'node:path';
import type { ItemContext, StepContext } from '../../../steps/define/context.ts';
import { runJob } from '../apart/jobs.ts';
import type { Pool } from '../apart/pool.ts';
import type { Input } from '../input.ts';
import { filesNow, type Look, lookAt, pathOf } from '../materials.ts';
import type { FileResult } from '../report.ts';
import { formatOf, isPassedOver } from '../sources/files/formats.ts';
import { Unreadable } from '../sources/files/unreadable.ts';
import type { Settings, Taught } from '../team/settings.ts';
import { isTeaching, type SettingsFiles, settingsPath } from '../team/settings-files.ts';
import { causeOf, plural, WORDS } from '../words/index.ts';

/** `taught` stands for the part of report.yaml that the file was read with, so that a correction reads no file again. */
export type ReadResult = FileResult & { look: Look; taught?: string };
type Finished<Result> = { result: Result; input: Input; home: string };

/** Text up to this size takes milliseconds, far less than starting a process. */
const SMALL_BYTES = 32 * 1024;
const LIGHT = ['markdown', 'text', 'log', 'csv', 'json'];

/** Tells the files, named below the folder, that report.yaml keeps out. Its own paths are relative to itself. */
async function ignoring(
  home: string,
  folder: string,
  { ignore = [], template }: Settings,
): Promise<(file: string) => boolean> {
  if (ignore.length === 0 && !template) return () => false;
  const base = posix.dirname(settingsPath(home, folder) ?? '');
  const { default: picomatch } = await import('picomatch');
  // As in .gitignore, a folder stands for all that is in it, and a bare name for that name anywhere.
  const patterns = ignore.flatMap((given) => {
    const pattern = given
      .normalize()
      .replaceAll('\\', '/')
      .replace(/^\.?\/|\/$/g, '');
    const anywhere = pattern.includes('/') || given.startsWith('/') ? pattern : `**/${pattern}`;
    return [anywhere, `${anywhere}/**`];
  });
  const matches = picomatch(patterns, { nocase: true, dot: true });
  return (file) => {
    const path = posix.relative(base, pathOf(folder, file));
    return path === posix.normalize(template ?? '') || matches(path.normalize());
  };
}

/** The sorted paths below the folder. */
export async function listMaterials(
  team: SettingsFiles,
  { input, home, evidence, readFile }: StepContext<Input, unknown>,
): Promise<string[]> {
  const folder = pathOf(input.folder);
  if ((input.git || input.trackers) && !existsSync(join(home, folder))) return [];
  const paths = await evidence.folder(folder);
  const isIgnored = await ignoring(home, input.folder, await team.of(home, input.folder, readFile));
  return paths
    .map((path) => path.slice(folder.length + 1))
    .filter((file) => !isPassedOver(file) && !isTeaching(file) && !isIgnored(file));
}

/** A folder or a report.yaml that was not there left no evidence. */
export async function listHolds(
  team: SettingsFiles,
  { result, input, home }: Finished<string[]>,
): Promise<true | string> {
  const settings = await team.of(home, input.folder).catch(() => undefined);
  if (!settings) return 'report.yaml has a mistake';
  const isIgnored = await ignoring(home, input.folder, settings);
  if (result?.length) return !result.some(isIgnored) || 'report.yaml ignores more files';
  const found = input.git || input.trackers ? await filesNow(join(home, pathOf(input.folder))) : [];
  return found.every((file) => isTeaching(file) || isIgnored(file)) || `${pathOf(input.folder)}/ has files now`;
}

function taughtBy({ dates, headings, statuses }: Settings): { taught: Taught; mark: string | undefined } {
  const taught = { dates, headings, statuses };
  const mark =
    (dates ?? headings ?? statuses) && createHash('sha256').update(JSON.stringify(taught)).digest('hex').slice(0, 12);
  return { taught, mark };
}

export async function readMaterial(
  pool: Pool,
  team: SettingsFiles,
  context: ItemContext<Input, unknown, string>,
): Promise<ReadResult> {
  const { item: file, input, home, readFile, signal } = context;
  const path = pathOf(input.folder, file);
  const look = await lookAt(home, path);
  if (look.refusal) return { file, problem: look.refusal, look };

  const { taught, mark } = taughtBy(await team.of(home, input.folder));
  const bytes = await readFile(path);
  const users = look.users ? await readFile(look.users) : undefined;
  const job = {
    file,
    bytes,
    users,
    taught,
    today: input.today,
    timezone: input.timezone,
    forModel: Boolean(input.model),
  };
  const small = LIGHT.includes(formatOf(file) ?? '') && bytes.length + (users?.length ?? 0) <= SMALL_BYTES;
  try {
    const { blocks, ...result } = await (small ? runJob('read', job) : pool.run('read', job, signal));
    const extracted =
      blocks &&
      result.sorted &&
      (await (await import('../with-model/extract.ts')).extract(context, result.sorted, blocks));
    return { ...result, ...extracted, look, taught: mark };
  } catch (error) {
    if (error instanceof Unreadable) return { file, problem: error.problem, look, taught: mark };
    throw error;
  }
}

/** A file that was not opened left no hash, so the reason for not opening it is checked instead. */
export async function stillHolds(
  team: SettingsFiles,
  { result, input, home }: Finished<ReadResult>,
): Promise<true | string> {
  if (!result?.look) return true;
  // A mistake in report.yaml is for the step `files` to report.
  const settings = result.look.refusal ? undefined : await team.of(home, input.folder).catch(() => undefined);
  if (settings && taughtBy(settings).mark !== result.taught) return 'report.yaml has other dates, headings or statuses';
  if (!result.look.refusal && formatOf(result.file) !== 'json') return true;
  const path = pathOf(input.folder, result.file);
  return (
    JSON.stringify(await lookAt(home, path)) === JSON.stringify(result.look) || `${path} or its users.json changed`
  );
}

export function summarise({ sorted, problem }: FileResult): string {
  if (!sorted) return `not read: ${problem ? causeOf(problem, WORDS.en) : 'skipped'}`;
  return plural(sorted.items.length, 'item');
}
