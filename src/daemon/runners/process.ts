// Runners as child processes.

import { type ChildProcess, spawn } from 'node:child_process';
import type { Duplex, Writable } from 'node:stream';
import { isOutOfFiles, messageOf, OUT_OF_FILES } from '../../base/errors.ts';
import { droppedNote, type Outlet, outletTo } from '../../base/outlet.ts';
import { packageFile } from '../../base/package.ts';
import { openChannel } from '../../runner/channel.ts';
import type { DaemonCalls, Launcher, Link, RunnerCalls } from '../../runner/messages.ts';

const BIN = packageFile('dist/runner/bin.cjs');
/** How long its last words are waited for, in case something that it started holds the pipes open. */
const LAST_WORDS = 200;
const OUT_OF_MEMORY = /heap out of memory|Fatal .*(out of memory|invalid size)|Allocation failed/i;

export interface ProcessOptions {
  /** Takes what tasks print. */
  stdout: Writable;
  stderr: Writable;
  /** Whether steps may read the daemon's standard input. */
  stdin: boolean;
}

function start({ stdin }: ProcessOptions): ChildProcess {
  // The debugger's port is the daemon's.
  const options = process.execArgv.filter((option) => !option.startsWith('--inspect'));
  // In a group of its own, so that Ctrl+C reaches only the daemon, and a kill reaches all that the runner started.
  return spawn(process.execPath, [...options, BIN], {
    stdio: [stdin ? 'inherit' : 'ignore', 'pipe', 'pipe', 'pipe', 'pipe', 'pipe'],
    detached: process.platform !== 'win32',
    windowsHide: true,
  });
}

function linkTo(child: ChildProcess, [stdout, stderr]: [Outlet, Outlet], daemon: () => DaemonCalls | undefined): Link {
  // With no handles left, there are no pipes either.
  const [, out, err, toRunner, fromRunner, lifeline] = (child.stdio ?? []) as unknown as (Duplex | undefined)[];
  for (const pipe of [toRunner, fromRunner, lifeline]) pipe?.on('error', () => {});
  let said = '';
  let outOfMemory = false;
  out?.on('data', (chunk: Buffer) => stdout.write(chunk));
  err?.on('data', (chunk: Buffer) => {
    said = said.slice(-100) + chunk.toString('latin1');
    outOfMemory ||= OUT_OF_MEMORY.test(said);
    stderr.write(chunk);
  });

  let gone = false;
  const kill = (): void => {
    try {
      if (child.pid && !gone) process.kill(process.platform === 'win32' ? child.pid : -child.pid, 'SIGKILL');
    } catch {
      // It has gone, and so has all that it started.
    }
  };
  const exited = new Promise<string>((resolve) => {
    child.on('error', (error) =>
      resolve(`could not be started: ${isOutOfFiles(error) ? OUT_OF_FILES : messageOf(error)}`),
    );
    child.on('exit', (code, signal) => {
      kill();
      gone = true;
      const end = (): void => {
        clearTimeout(timer);
        for (const pipe of [toRunner, fromRunner, lifeline]) pipe?.destroy();
        if (signal && outOfMemory) resolve(`ran out of memory (${signal})`);
        else resolve(signal ? `was killed by ${signal}` : `exited with code ${code}`);
      };
      const timer = setTimeout(end, LAST_WORDS);
      child.on('close', end);
    });
  });
  lifeline?.resume();
  toRunner?.resume();
  const calls = openChannel<RunnerCalls>(
    fromRunner,
    (text) => toRunner?.write(text),
    () => daemon() ?? {},
  );
  return { pid: child.pid ?? 0, calls, exited, kill, pulse: (patience) => lifeline?.write(`${patience} `) };
}

/** The first runner starts at once, and so loads its modules while the daemon loads its own. */
export function processLauncher(options: ProcessOptions): Launcher {
  const outletOf = (stream: Writable): Outlet =>
    outletTo(stream, (lines) => options.stderr.write(`${droppedNote(lines)}\n`));
  const outlets: [Outlet, Outlet] = [outletOf(options.stdout), outletOf(options.stderr)];
  const prepare = (): Launcher['launch'] => {
    let serve = (): DaemonCalls | undefined => undefined;
    const link = linkTo(start(options), outlets, () => serve());
    return (daemon, heard) => {
      serve = () => {
        heard();
        return daemon;
      };
      return link;
    };
  };
  const prepared = [prepare()];
  return { inline: false, launch: (daemon, heard) => (prepared.pop() ?? prepare())(daemon, heard) };
}
