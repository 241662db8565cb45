// Runs git on the model's files with nothing that could make it start a program: no hooks, and no config but the
// clone's own. Give it only plumbing, which never looks inside a nested repository as `git add` and `git status` do.
import { execFile } from 'node:child_process';
import { join } from 'node:path';

const AUTHOR = ['-c', 'user.name=stepledger', '-c', 'user.email=stepledger@localhost'];

/** Names are bytes, and stay so between git's commands. */
export const textOf = (name: string): string => Buffer.from(name, 'latin1').toString();
export const topOf = (name: string): string => name.split('/')[0]?.toLowerCase() ?? '';

export function git(root: string, signal: AbortSignal, args: string[], input = Buffer.alloc(0)): Promise<string> {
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

export const listOf = (output: string): string[] => output.split('\0').filter(Boolean);
export const asInput = (names: string[]) => Buffer.from(names.map((name) => `${name}\0`).join(''), 'latin1');
