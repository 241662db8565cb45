import { execFileSync } from 'node:child_process';
import { makeHome } from '../support/home.js';

const env = { PATH: process.env.PATH, GIT_CONFIG_NOSYSTEM: '1' };
const IDENTITY = ['-c', 'user.name=Test', '-c', 'user.email=test@example.com'];

export const git = (cwd, ...args) =>
  execFileSync('git', [...IDENTITY, ...args], { cwd, env, encoding: 'utf8', stdio: 'pipe' }).trim();

/** A real repository with these files in one commit. `before(repo)` runs between adding them and committing. */
export function makeRepo(files, before) {
  const folder = makeHome(files);
  const repo = { ...folder, git: (...args) => git(folder.dir, ...args) };
  repo.git('init', '--initial-branch=main');
  repo.git('add', '--all');
  before?.(repo);
  repo.git('commit', '--message=Start');
  return repo;
}
