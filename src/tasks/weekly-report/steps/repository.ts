// Asks git what reached a repository's default branch in a period. It walks back from the tip and stops there, so the
// length of the history before that costs nothing.
import { execFile } from 'node:child_process';
import { createHash } from 'node:crypto';
import { promisify } from 'node:util';
import { Fatal } from '../../../base/errors.ts';
import { addDays, type Days } from '../days.ts';
import { isTitled } from '../sources/adapters/git.ts';
import type { Commit } from '../sources/document.ts';
import { LIMITS } from '../sources/files/unreadable.ts';

export type Tag = { name: string; hash: string; date: string };
type Node = Commit & { parents: string[] };

const FORMAT = ['%H', '%P', '%aN', '%aE', '%ct', '%s', '%b'];
/** Git stops at the first commit that is too old, and commits are not always in the order of their dates. */
const SKEW_DAYS = 14;
const USUAL = ['main', 'master', 'trunk'];

export class Repository {
  constructor(
    private readonly path: string,
    private readonly signal?: AbortSignal,
  ) {}

  async #git(...args: string[]): Promise<string> {
    try {
      const options = { signal: this.signal, maxBuffer: LIMITS.unpackedBytes, timeout: LIMITS.readMs };
      return (await promisify(execFile)('git', ['-C', this.path, ...args], options)).stdout;
    } catch (error) {
      const { code, stderr } = error as { code?: unknown; stderr?: string };
      if (code === 'ENOENT') throw new Fatal('git is not installed. Install it, and retry the task.');
      if (code !== 128) throw error;
      throw new Fatal(
        `git cannot read ${this.path}: ${stderr?.trim().replace(/^fatal: /, '')}\nCorrect that, or "repos" in stepledger.config.json, and retry the task.`,
      );
    }
  }

  async #refs(fields: string[], ...patterns: string[]): Promise<string[][]> {
    const format = fields.map((field) => `%(${field})`).join('%00');
    return (await this.#git('for-each-ref', `--format=${format}`, ...patterns))
      .split('\n')
      .filter(Boolean)
      .map((line) => line.split('\0'));
  }

  /** The default branch's last commit, every tag, and a mark that changes when either does. */
  async state(): Promise<{ tip: string | undefined; tags: Tag[]; mark: string }> {
    const [branches, tagged, bare] = await Promise.all([
      this.#refs(
        ['refname', 'objectname', 'committerdate:unix', 'symref', 'HEAD'],
        'refs/heads',
        'refs/remotes/origin',
      ),
      this.#refs(['refname:strip=2', 'objectname', '*objectname', 'creatordate:unix'], 'refs/tags'),
      this.#git('rev-parse', '--is-bare-repository'),
    ]);
    const nameOf = (ref = ''): string => ref.replace(/^refs\/(?:heads|remotes\/origin)\//, '');
    const current = nameOf(branches.find((ref) => ref[4] === '*')?.[0]);
    // In a working copy, HEAD is only what somebody is working on.
    const names = [
      nameOf(branches.find(([ref]) => ref === 'refs/remotes/origin/HEAD')?.[3]),
      bare.startsWith('true') ? current : '',
      ...USUAL,
      current,
    ];
    const name = names.find((each) => branches.some(([ref]) => nameOf(ref) === each));
    // The local branch and the fetched one may each be behind the other.
    const [newest] = branches.filter(([ref]) => nameOf(ref) === name).sort((a, b) => Number(b[2]) - Number(a[2]));
    const tags = tagged.map(([name = '', own = '', commit, date = '']) => ({ name, hash: commit || own, date }));
    const mark = createHash('sha256')
      .update(JSON.stringify([newest?.[1], tagged]))
      .digest('hex')
      .slice(0, 16);
    return { tip: newest?.[1], tags, mark };
  }

  async #log(...args: string[]): Promise<Node[]> {
    const text = await this.#git(
      'log',
      '-z',
      '--no-show-signature',
      '--encoding=UTF-8',
      `--format=${FORMAT.join('%x00')}`,
      ...args,
      '--',
    );
    const fields = text.split('\0');
    return Array.from({ length: Math.floor(fields.length / FORMAT.length) }, (_, at) => {
      const [hash = '', above = '', author = '', email = '', date = '', subject = '', body = ''] = fields.slice(
        at * FORMAT.length,
        (at + 1) * FORMAT.length,
      );
      const parents = above.split(' ').filter(Boolean);
      return { hash, parents, author, email, date, subject, body, merge: parents.length > 1 };
    });
  }

  /** The times of the branch's last few commits up to about this day. */
  async lastDates(tip: string, until: string): Promise<string[]> {
    return (await this.#log('--first-parent', '--max-count=200', `--until=${addDays(until, 2)}T00:00:00Z`, tip)).map(
      ({ date }) => date,
    );
  }

  /** Newest first, each dated by when it reached the branch. A merge with a title stands for the commits that it brought. */
  async commits(tip: string, period: Days | undefined, belongs: (date: string) => boolean): Promise<Commit[]> {
    const most = `--max-count=${LIMITS.items + 1}`;
    const range = period
      ? [`--since=${addDays(period.from, -SKEW_DAYS)}T00:00:00Z`, `--until=${addDays(period.to, 2)}T00:00:00Z`]
      : [];
    const line = (await this.#log('--first-parent', most, ...range, tip)).filter(({ date }) => belongs(date));
    if (!line.some(({ merge }) => merge)) return line;
    const base = line.at(-1)?.parents[0];
    const all = await this.#log(`--max-count=${LIMITS.items * 2}`, line[0]?.hash ?? tip, ...(base ? [`^${base}`] : []));
    const unclaimed = new Map(all.map((node) => [node.hash, node]));
    for (const { hash } of line) unclaimed.delete(hash);

    const landed = (commit: Node, date: string): Commit[] => {
      if (!commit.merge) return [{ ...commit, date }];
      const titled = isTitled(commit);
      const brought: Commit[] = [];
      const waiting = commit.parents.slice(1);
      for (const hash of waiting) {
        const node = unclaimed.get(hash);
        if (!node) continue;
        unclaimed.delete(hash);
        waiting.push(...node.parents);
        if (!node.merge) brought.push({ ...node, date });
      }
      // Whoever merged it is not who wrote it.
      const { author, email } = brought.at(-1) ?? commit;
      return titled ? [{ ...commit, author, email, commits: brought.length }] : brought;
    };
    // Oldest first, so that a commit belongs to the merge that first brought it.
    return line
      .toReversed()
      .map((commit) => landed(commit, commit.date))
      .reverse()
      .flat();
  }

  /** Those of the tags that are on the branch. */
  async onBranch(tip: string, tags: Tag[]): Promise<Tag[]> {
    const some = tags.slice(-500);
    if (some.length === 0) return [];
    const merged = (
      await this.#refs(['refname:strip=2'], `--merged=${tip}`, ...some.map(({ name }) => `refs/tags/${name}`))
    ).flat();
    return some.filter(({ name }) => merged.includes(name));
  }

  /** The last part of its origin's address, by which a tracker knows it. */
  async originName(): Promise<string | undefined> {
    const url = await this.#git('config', '--default', '', '--get', 'remote.origin.url');
    return /^(?:\w+:\/\/|\S+@).*\/([^/]+?)(?:\.git)?\/?$/.exec(url.trim())?.[1];
  }
}
