// A fork of an agent goes on with a copy of the workspace, as its source left it.
import { constants, existsSync } from 'node:fs';
import { copyFile, lstat, mkdir, readdir, readFile, readlink, rename, rm, symlink, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { Fatal } from '../../base/errors.ts';
import { FACTS, PATCH, RECORDS, TRAJECTORY } from './places.ts';
import { type Context, START } from './state.ts';

const COPIED = `${RECORDS}/forked-at`;

/** Replaces nothing and follows no link. A file gets its name only when it is whole, so a crash can be gone on from. */
async function copyWorkspace({ signal, progress }: Context, from: string, to: string): Promise<void> {
  const skipped = [TRAJECTORY, COPIED, FACTS, ...(existsSync(join(from, FACTS)) ? [PATCH] : [])];
  const partial = join(to, RECORDS, 'partial');
  const folders = [''];
  for (const folder of folders) {
    signal.throwIfAborted();
    progress('Copying the workspace');
    for (const entry of await readdir(join(from, folder), { withFileTypes: true })) {
      const name = folder + entry.name;
      const [source, target] = [join(from, name), join(to, name)];
      const there = await lstat(target).catch(() => undefined);
      if (entry.isDirectory() && (there?.isDirectory() ?? true)) {
        await mkdir(target, { recursive: true });
        folders.push(`${name}/`);
      }
      if (there || skipped.includes(name)) continue;
      if (entry.isSymbolicLink()) await symlink(await readlink(source), target);
      if (!entry.isFile()) continue;
      await rm(partial, { force: true });
      await copyFile(source, partial, constants.COPYFILE_FICLONE);
      await rename(partial, target);
    }
  }
}

/**
 * The context for a turn. In a fork's first, the workspace is copied, and what was the source's own business is set
 * back: its plan, budget, failures and messages. `news` is then what to tell the model.
 */
export async function inherit(context: Context): Promise<{ context: Context; news?: string }> {
  const { forkedFrom, state, home, id, createdAt } = context;
  if (forkedFrom === undefined || state.forkedAt === createdAt) return { context };
  const [from, to] = [join(home, 'out', forkedFrom), join(home, 'out', id)];
  // Once only, or a turn that starts again would bring back what it has removed.
  if ((await readFile(join(to, COPIED), 'utf8').catch(() => '')) !== createdAt) {
    if (!existsSync(from))
      throw new Fatal(`The workspace to go on with, ${from}, is gone. Put it back and retry, or start a new task.`);
    await mkdir(join(to, RECORDS), { recursive: true });
    await copyWorkspace(context, from, to);
    await writeFile(join(to, COPIED), createdAt, { flush: true });
  }
  await context.checkpoint('forked', () => context.plan([]));
  const { planAt, spent, extended, failures, repeats, roundsSincePlan, onFallback, peakTokens } = START;
  const anew = {
    planAt,
    spent,
    extended,
    failures,
    repeats,
    roundsSincePlan,
    onFallback,
    peakTokens,
    stuck: undefined,
  };
  return {
    context: { ...context, state: { ...state, ...anew, heard: 0, forkedAt: createdAt } },
    news:
      `This task goes on from the task ${forkedFrom}, with the workspace and the notes as that left them, and no plan. ` +
      'The goal at the top is the one to meet now; earlier work may have served another.',
  };
}
