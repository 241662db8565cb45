// A workspace that is a clone. Its .git is read-only to the model, and its work is committed for it.
import { mkdir, readFile, rename, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { Fatal } from '../../../base/errors.ts';
import { FACTS, MATERIALS, PATCH, RECORDS } from '../places.ts';
import { clone, type Owner, type Start } from './clone.ts';
import { asInput, git, listOf, textOf, topOf } from './git.ts';

/** Written when the clone is whole. `task` tells it from one that an earlier task of the same id left. */
type Facts = { task: string; branch: string } & Start;

const branchOf = (id: string): string => `stepledger/${id.replace(/\.(?=\.|lock$|$)/g, '-')}`;
const factsIn = (root: string): Promise<Facts | undefined> =>
  readFile(join(root, FACTS), 'utf8').then(JSON.parse, () => undefined);

export class Repository {
  private constructor(
    private readonly root: string,
    private readonly signal: AbortSignal,
    readonly facts: Facts,
  ) {}

  /** Clones, unless the task has done so or is a fork that has its source's clone. Undefined with no `repo`. */
  static async open(owner: Owner, root: string, repo: string | undefined): Promise<Repository | undefined> {
    const { id, createdAt, home, forkedFrom, signal } = owner;
    const stored = repo === undefined ? undefined : await factsIn(root);
    if (stored?.task === createdAt) return new Repository(root, signal, stored);
    if (stored) throw new Fatal(`${root} holds the clone of an earlier task with this id. Move it away, and retry.`);
    const inherited = forkedFrom === undefined ? undefined : await factsIn(join(home, 'out', forkedFrom));
    if (inherited && inherited.repo !== repo) {
      throw new Fatal(
        `${forkedFrom} worked on the repository "${inherited.repo}". Fork it with that as the input's repo.`,
      );
    }
    if (repo === undefined) return undefined;

    const start = inherited ?? (await clone(owner, root, repo));
    const branch = branchOf(id);
    const repository = new Repository(root, signal, { ...start, task: createdAt, branch });
    const path = join(root, FACTS);
    await repository.#unlock();
    await mkdir(join(root, '.git/info'), { recursive: true });
    await writeFile(join(root, '.git/info/exclude'), repository.#ours.map((name) => `/${name}\n`).join(''));
    await repository.#git(['update-ref', `refs/heads/${branch}`, 'HEAD']);
    await repository.#git(['symbolic-ref', 'HEAD', `refs/heads/${branch}`]);
    // Or git would read every copied file at each look, to see whether it has changed.
    if (inherited) await repository.#git(['update-index', '-q', '--refresh']);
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
    await this.#unlock();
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

  /** Only this task writes here, so a lock is what a crash left. */
  async #unlock(): Promise<void> {
    for (const name of ['index', 'HEAD', `refs/heads/${this.facts.branch}`]) {
      await rm(join(this.root, '.git', `${name}.lock`), { force: true });
    }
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
