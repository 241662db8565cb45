import { readFile, rename, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { Fatal } from '../../../base/errors.ts';
import type { StepContext } from '../../../steps/define/context.ts';
import { MATERIALS, MEMORY, PATCH, RECORDS } from '../places.ts';
import { asInput, git, listOf, topOf } from './git.ts';

/** How a clone began: its commit, its git config, and which of a workspace's names the repository has taken. */
export type Start = { repo: string; base: string; config: string; notes: string; hasMaterials: boolean };
export type Owner = StepContext<unknown, unknown>;

/** Copies the commit that the repository has checked out, and only reads there. */
export async function clone({ repos, signal, exec, progress }: Owner, root: string, repo: string): Promise<Start> {
  const source = repos.get(repo);
  progress('Cloning the repository');
  const run = (args: string[], input?: Buffer<ArrayBuffer>) => git(root, signal, args, input);
  const fresh = join(root, RECORDS, 'clone');
  await rm(fresh, { recursive: true, force: true });
  // --no-local, or the objects would be hard links to the original's.
  const flags = ['--quiet', '--no-local', '--no-checkout', '--single-branch', '--template=', '--origin=origin'];
  const { GIT_DIR: _folder, GIT_WORK_TREE: _tree, GIT_INDEX_FILE: _index, ...env } = process.env;
  const { code, stderr } = await exec('git', ['clone', ...flags, '--', source, fresh], { env, check: false });
  if (code !== 0)
    throw new Fatal(
      `git cannot clone ${source}: ${stderr.trim()}\nCorrect that, or "repos" in stepledger.config.json, and retry the task.`,
    );
  await rm(join(root, '.git'), { recursive: true, force: true });
  await rename(join(fresh, '.git'), join(root, '.git'));
  await rm(fresh, { recursive: true });

  const base = await run(['rev-parse', '--verify', 'HEAD']).catch(() => {
    throw new Fatal(`${source} has no commit to start from. Make one, and retry the task.`);
  });
  await run(['remote', 'remove', 'origin']);
  await run(['read-tree', 'HEAD']);
  const entries = listOf(await run(['ls-files', '-z', '--stage'])).map((line) => ({
    name: line.slice(line.indexOf('\t') + 1),
    submodule: line.startsWith('160000'),
  }));
  // Marked so, a submodule is never entered, by a person's `git status` either, whatever has been put in its folder.
  const skipped = ({ name, submodule }: (typeof entries)[number]) =>
    submodule || [RECORDS, PATCH].includes(topOf(name));
  const namesOf = (some: typeof entries) => asInput(some.map(({ name }) => name));
  await run(['update-index', '--skip-worktree', '-z', '--stdin'], namesOf(entries.filter(skipped)));
  await run(
    ['checkout-index', '--force', '--index', '-z', '--stdin'],
    namesOf(entries.filter((each) => !skipped(each))),
  );

  const has = (top: string): boolean => entries.some(({ name }) => topOf(name) === top.toLowerCase());
  const config = await readFile(join(root, '.git/config'), 'utf8');
  const notes = has(MEMORY) ? 'MEMORY.agent.md' : MEMORY;
  return { repo, base: base.trim(), config, notes, hasMaterials: has(MATERIALS) };
}
