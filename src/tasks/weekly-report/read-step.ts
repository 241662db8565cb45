import type { ItemContext, StepContext } from '../../steps/define/context.ts';
import { runJob } from './apart/jobs.ts';
import type { Pool } from './apart/pool.ts';
import type { Input } from './input.ts';
import { type Look, lookAt, pathOf } from './materials.ts';
import { formatOf, isPassedOver } from './read/formats.ts';
import { Unreadable } from './read/unreadable.ts';
import type { FileResult } from './report.ts';
import { causeOf, plural, WORDS } from './words.ts';

export type ReadResult = FileResult & { look: Look };

/** Text up to this size takes milliseconds, far less than starting a process. */
const SMALL_BYTES = 32 * 1024;
const LIGHT = ['markdown', 'text', 'csv', 'json'];

/** The sorted paths below the folder. */
export async function listMaterials({ input, evidence }: StepContext<Input, unknown>): Promise<string[]> {
  const folder = pathOf(input.folder);
  const paths = await evidence.folder(folder);
  return paths.map((path) => path.slice(folder.length + 1)).filter((file) => !isPassedOver(file));
}

export async function readMaterial(pool: Pool, context: ItemContext<Input, unknown, string>): Promise<ReadResult> {
  const { item: file, input, home, readFile, signal } = context;
  const path = pathOf(input.folder, file);
  const look = await lookAt(home, path);
  if (look.refusal) return { file, problem: look.refusal, look };

  const bytes = await readFile(path);
  const users = look.users ? await readFile(look.users) : undefined;
  const job = { file, bytes, users, today: input.today, timezone: input.timezone, forModel: Boolean(input.model) };
  const small = LIGHT.includes(formatOf(file) ?? '') && bytes.length + (users?.length ?? 0) <= SMALL_BYTES;
  try {
    const { forModel, ...result } = await (small ? runJob('read', job) : pool.run('read', job, signal));
    if (!forModel || !result.sorted) return { ...result, look };
    const { extract } = await import('./extract.ts');
    return { ...result, ...(await extract(context, result.sorted, forModel)), look };
  } catch (error) {
    if (error instanceof Unreadable) return { file, problem: error.problem, look };
    throw error;
  }
}

/** A file that was not opened left no hash, so the reason for not opening it is checked instead. */
export async function stillHolds({
  result,
  input,
  home,
}: {
  result: ReadResult;
  input: Input;
  home: string;
}): Promise<true | string> {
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
