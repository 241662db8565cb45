// A workspace that is a clone. Its .git is read-only to the model, and git runs here on the model's files with nothing
// that could make it start a program: no hooks, no config but the one that the clone began with, and only plumbing,
// which never looks inside a nested repository as `git add` and `git status` do.
import { execFile } from 'node:child_process';
import { mkdir, readFile, rename, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { Fatal } from '../../base/errors.ts';
import type { StepContext } from '../../steps/define/context.ts';
import { MATERIALS, MEMORY, PATCH, RECORDS } from './places.ts';

/** Written when the clone is whole. `task` tells it from one that an earlier task of the same id left. */
type Facts = { task: string; base: string; branch: string; config: string; notes: string; hasMaterials: boolean };
type Owner = Pick<StepContext, 'id' | 'createdAt' | 'signal' | 'exec' | 'progress'>;

const FACTS = `${RECORDS}/repository.json`;
const AUTHOR = ['-c', 'user.name=stepledger', '-c', 'user.email=stepledger@localhost'];

/** Names are bytes, and stay so between git's commands. */
const textOf = (name: string): string => Buffer.from(name, 'latin1').toString();
const topOf = (name: string): string => name.split('/')[0]?.toLowerCase() ?? '';
const branchOf = (id: string): string => `stepledger/${id.replace(/\.(?=\.|lock$|$)/g, '-')}`;

function git(root: string, signal: AbortSignal, args: string[], input = Buffer.alloc(0)): Promise<string> {
  const folder = join(root, '.git');
  const env = {
    ...{ PATH: process.env.PATH, GIT_CONFIG_NOSYSTEM: '1', GIT_CONFIG_GLOBAL: '/dev/null' },
    ...{ GIT_DIR: folder, GIT_COMMON_DIR: folder, GIT_WORK_TREE: root },
  };
  // A pipe named .gitignore would hold git up for ever.
  const options = { cwd: root, env, signal, encoding: 'latin1', maxBuffer: 2 ** 28, timeout: 600_000 } as const;
  return new Promise((resolve, reject) => {
    const child = execFile(
      'git',
      ['-c', 'core.hooksPath=/dev/null', ...AUTHOR, ...args],
      options,
      (error, out, said) =>
        error ? reject(new Error(`git ${args[0]} failed: ${textOf(said).trim() || error.message}`)) : resolve(out),
    );
    child.stdin?.on('error', () => {}).end(input);
  });
}

const listOf = (output: string): string[] => output.split('\0').filter(Boolean);
const asInput = (names: string[]) => Buffer.from(names.map((name) => `${name}\0`).join(''), 'latin1');

/** Copies the commit that `source` has checked out, and only reads there. */
async function clone({ id, createdAt, signal, exec }: Owner, root: string, source: string): Promise<Facts> {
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
  return { task: createdAt, base: base.trim(), branch: branchOf(id), config, notes, hasMaterials: has(MATERIALS) };
}

export class Repository {
  private constructor(
    private readonly root: string,
    private readonly signal: AbortSignal,
    readonly facts: Facts,
  ) {}

  /** Clones, unless the task has done so. */
  static async open(owner: Owner, root: string, source: () => string): Promise<Repository> {
    const path = join(root, FACTS);
    const stored: Facts | undefined = await readFile(path, 'utf8').then(JSON.parse, () => undefined);
    if (stored?.task === owner.createdAt) return new Repository(root, owner.signal, stored);
    if (stored) throw new Fatal(`${root} holds the clone of an earlier task with this id. Move it away, and retry.`);

    owner.progress('Cloning the repository');
    const repository = new Repository(root, owner.signal, await clone(owner, root, source()));
    const { base, branch } = repository.facts;
    await mkdir(join(root, '.git/info'), { recursive: true });
    await writeFile(join(root, '.git/info/exclude'), repository.#ours.map((name) => `/${name}\n`).join(''));
    await repository.#git(['update-ref', `refs/heads/${branch}`, base]);
    await repository.#git(['symbolic-ref', 'HEAD', `refs/heads/${branch}`]);
    await writeFile(`${path}.partial`, JSON.stringify(repository.facts), { flush: true });
    await rename(`${path}.partial`, path);
    return repository;
  }

  /** The files, and whole folders, that the repository's rules ignore. */
  async ignored(): Promise<Set<string>> {
    const names = await this.#list('--others', '--ignored', '--directory');
    return new Set(names.map((name) => textOf(name).replace(/\/$/, '')));
  }

  /** The files of which git has no copy as they are now. */
  async unsaved(): Promise<Set<string>> {
    return new Set((await this.#list('--others', '--modified')).map(textOf));
  }

  /** Makes the files, as they are, one commit on the branch, and writes its patch. Returns the names in it. */
  async commit(message: string): Promise<string[]> {
    const { base, branch } = this.facts;
    const added = await this.#list('--others');
    const nested = added.find((name) => name.endsWith('/'));
    if (nested)
      throw new Error(
        `${textOf(nested)} is a git repository of its own, which a patch cannot hold. Remove its .git, or ignore it.`,
      );
    // Only this task writes here, so a lock is what a crash left.
    for (const name of ['index', 'HEAD', `refs/heads/${branch}`])
      await rm(join(this.root, '.git', `${name}.lock`), { force: true });
    await this.#git(['update-index', '--add', '--replace', '-z', '--stdin'], asInput(added));
    await this.#git(['update-index', '--remove', '-z', '--stdin'], asInput(await this.#list('--modified')));
    const tree = (await this.#git(['write-tree'])).trim();
    const commit = (
      await this.#git(['commit-tree', tree, '-p', base], Buffer.from(message.replaceAll('\0', '')))
    ).trim();
    await this.#git(['update-ref', `refs/heads/${branch}`, commit]);

    // Written beside the records and moved, since the model may have left a link under the patch's name.
    const partial = join(this.root, RECORDS, PATCH);
    await this.#git(['diff-tree', '--patch', '--binary', `--output=${partial}`, base, commit]);
    await rm(join(this.root, PATCH), { recursive: true, force: true });
    await rename(partial, join(this.root, PATCH));
    return listOf(await this.#git(['diff-tree', '-r', '-z', '--name-only', base, commit])).map(textOf);
  }

  /** What is in the workspace and no part of the repository. */
  get #ours(): string[] {
    return [RECORDS, PATCH, this.facts.notes, ...(this.facts.hasMaterials ? [] : [MATERIALS])];
  }

  /** Ours are left out here too, since a .gitignore overrules the exclude file. */
  async #list(...which: string[]): Promise<string[]> {
    const ours = this.#ours.map(topOf);
    const names = listOf(await this.#git(['ls-files', '-z', '--exclude-standard', ...which]));
    return names.filter((name) => !ours.includes(topOf(name)));
  }

  async #git(args: string[], input?: Buffer<ArrayBuffer>): Promise<string> {
    // A command that ran with no sandbox, or an MCP server, could have written it.
    const path = join(this.root, '.git/config');
    if ((await readFile(path, 'utf8').catch(() => '')) !== this.facts.config) {
      await rm(path, { force: true });
      await writeFile(path, this.facts.config);
    }
    return git(this.root, this.signal, args, input);
  }
}
