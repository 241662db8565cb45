// Starts a program that cannot outlive this process.
import { type ChildProcess, spawn } from 'node:child_process';

/**
 * The command runs in a process group of its own, beside a watcher that reads a pipe from the daemon. The kernel closes
 * that pipe however the daemon dies, and the watcher then kills the group. The command and its arguments reach the
 * shell only as "$@", so none of them is ever parsed.
 */
const WATCHED = '(read _ <&3; kill -9 0) </dev/null >/dev/null 2>&1 & exec "$@" 3<&-';

export function launch(command: string, args: readonly string[], cwd: string, env: NodeJS.ProcessEnv): ChildProcess {
  if (process.platform === 'win32') return spawn(command, args, { cwd, env, windowsHide: true });
  return spawn('/bin/sh', ['-c', WATCHED, 'sh', command, ...args], {
    cwd,
    env,
    detached: true,
    stdio: ['pipe', 'pipe', 'pipe', 'pipe'],
  });
}

/** Kills it and all that it started. */
export function killGroup(child: ChildProcess): void {
  // Closing the pipe has the watcher kill the group, which is safe even after the command's pid is free again.
  child.stdio[3]?.destroy();
  child.kill('SIGKILL');
}
