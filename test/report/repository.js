// Real git repositories, for the tests and the benchmark.
import { execFileSync } from 'node:child_process';

/** Makes a repository whose default branch is main. Each call on it takes the time at which it happens. */
export function makeRepository(dir) {
  const git = (args, { at = '2026-10-27T10:00:00Z', by = 'Ana', input } = {}) => {
    const who = Object.entries({ NAME: by, EMAIL: `${by.toLowerCase()}@example.com`, DATE: at });
    const own = ['AUTHOR', 'COMMITTER'].flatMap((role) => who.map(([name, value]) => [`GIT_${role}_${name}`, value]));
    const env = { PATH: process.env.PATH, GIT_CONFIG_GLOBAL: '/dev/null', ...Object.fromEntries(own) };
    return execFileSync('git', args, { cwd: dir, env, input, encoding: 'utf8', stdio: 'pipe' }).trim();
  };
  execFileSync('git', ['init', '-q', '-b', 'main', dir]);
  return {
    git,
    commit(message, at, by) {
      git(['commit', '--allow-empty', '-m', message], { at, by });
      return git(['rev-parse', 'HEAD']);
    },
  };
}
