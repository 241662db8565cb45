// Starts a program as a shell would, in a process group that cannot outlive this process.
import { type ChildProcess, spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { closeSync, constants, openSync } from 'node:fs';
import { Socket } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Readable } from 'node:stream';
import { until } from './clock.ts';

/** How long a program has between SIGTERM and SIGKILL. */
const GRACE = 5000;

/**
 * A sibling of the program, so that the program has no child but its own. It reads the program's pid, and then waits
 * for the word that all is over. The kernel closes its input however this process dies, and it then kills the group.
 * It first makes two named pipes: Node's own are sockets, on which `> /dev/stderr` fails. If this process dies before
 * it has told the pid, the program is found by its pipes, where there is a /proc.
 */
const WATCHER = `trap '' PIPE; mkfifo -m 600 "$1" "$2"; echo $?
read pid || for p in /proc/[0-9]*; do { [ $p/fd/1 -ef "$1" ] || [ $p/fd/2 -ef "$2" ]; } && kill -9 "-\${p#/proc/}"; done
rm -f "$1" "$2"; [ "$pid" ] && ! read _ && kill -9 "-$pid"`;

export interface Program {
  child: ChildProcess;
  output: [stdout: Readable | null, stderr: Readable | null];
  /** Ends it and all that it started: SIGTERM, and SIGKILL after the grace. Resolves once they are gone. Call it always. */
  stop(grace?: number): Promise<void>;
  /** Lets this process end while it runs. */
  unref(): void;
}

interface Options {
  cwd: string;
  env: NodeJS.ProcessEnv;
  stdin: 'pipe' | 'ignore';
  /** Called at the last moment. What it throws keeps the program from starting. */
  check?(): void;
}

function start(command: string, args: readonly string[], options: Options, ends: number[]): ChildProcess {
  const { cwd, env, stdin, check } = options;
  check?.();
  return spawn(command, args, {
    ...{ cwd, env, windowsHide: true, detached: process.platform !== 'win32' },
    stdio: [stdin, ends[0] ?? 'pipe', ends[1] ?? 'pipe'],
  });
}

function unref(...handles: unknown[]): void {
  for (const handle of handles) (handle as Socket | null)?.unref();
}

/** False if the group has no member left. */
function signalGroup(pid: number | undefined, signal: NodeJS.Signals | 0): boolean {
  try {
    return pid !== undefined && process.kill(-pid, signal);
  } catch {
    return false;
  }
}

/** A program that is missing or cannot be run shows as an `error` event of the child. */
export async function launch(command: string, args: readonly string[], options: Options): Promise<Program> {
  if (process.platform === 'win32') {
    const child = start(command, args, options, []);
    return {
      child,
      output: [child.stdout, child.stderr],
      stop: async () => void child.kill(),
      unref: () => unref(child, ...child.stdio),
    };
  }
  const pipes = ['out', 'err'].map((name) => join(tmpdir(), `stepledger-${randomUUID()}.${name}`));
  const watcher = spawn('/bin/sh', ['-c', WATCHER, 'sh', ...pipes], {
    env: { PATH: `/usr/bin:/bin:${process.env.PATH}` },
    detached: true,
    stdio: ['pipe', 'pipe', 'ignore'],
  });
  await once(watcher, 'spawn');
  watcher.stdin.on('error', () => {});
  const readers: Readable[] = [];
  const ends: number[] = [];
  let child: ChildProcess;
  try {
    const [made] = await Promise.race([once(watcher.stdout, 'data'), once(watcher, 'close')]);
    // Where the temporary folder is read-only, Node's sockets have to do.
    for (const pipe of String(made) === '0\n' ? pipes : []) {
      const fd = openSync(pipe, constants.O_RDONLY | constants.O_NONBLOCK);
      readers.push(new Socket({ fd, readable: true, writable: false }));
      ends.push(openSync(pipe, 'w'));
    }
    child = start(command, args, options, ends);
    watcher.stdin.write(`${child.pid ?? ''}\n`);
  } catch (error) {
    watcher.stdin.end('\n');
    for (const reader of readers) reader.destroy();
    throw error;
  } finally {
    for (const fd of ends) closeSync(fd);
  }
  const { pid } = child;
  let stopping: Promise<void> | undefined;
  async function stop(grace: number): Promise<void> {
    if (signalGroup(pid, 'SIGTERM')) {
      await until(() => !signalGroup(pid, 0), grace);
      signalGroup(pid, 'SIGKILL');
    }
    watcher.stdin.end('over\n');
  }
  return {
    child,
    output: [readers[0] ?? child.stdout, readers[1] ?? child.stderr],
    stop: (grace = GRACE) => (stopping ??= stop(grace)),
    unref: () => unref(child, watcher, ...child.stdio, ...watcher.stdio, ...readers),
  };
}

/** This process's environment less stepledger's own secrets, for a program that starts in `cwd`. */
export function commandEnvironment(cwd: string): NodeJS.ProcessEnv {
  const { STEPLEDGER_TOKEN: _token, STEPLEDGER_DATABASE_URL: _url, ...rest } = process.env;
  return { ...rest, PWD: cwd };
}
