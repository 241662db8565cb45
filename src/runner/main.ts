// Puts a runner together in a process of its own.
import { writeSync } from 'node:fs';
import nodeModule from 'node:module';
import { Socket } from 'node:net';
import { systemClock as clock } from '../base/clock.ts';
import { Fatal, messageOf } from '../base/errors.ts';
import { realDisk as disk } from '../checkpoint/store/disk.ts';
import { beatThroughPool } from '../heartbeat/runner-beats.ts';
import * as stepledger from '../index.ts';
import { openChannel } from './channel.ts';
import { Scopes } from './host.ts';
import { typeLoader } from './load-types.ts';
import { logThrough } from './log.ts';
import type { DaemonCalls, RunnerCalls } from './messages.ts';
import { createRunner } from './runner.ts';
import { surroundingsOf } from './surroundings.ts';

/** It blocks, so that what was said before a step began to spin has arrived. */
function write(text: string): void {
  const bytes = Buffer.from(text);
  try {
    for (let sent = 0; sent < bytes.length; ) sent += writeSync(4, bytes, sent);
  } catch {
    // The daemon has gone, and no step may go on for even a moment.
    process.kill(process.pid, 'SIGKILL');
  }
}

const exit = process.exit.bind(process);
const scopes = new Scopes();
const daemon = openChannel<DaemonCalls>(new Socket({ fd: 3, readable: true, writable: false }), write, () => calls);
const log = logThrough(daemon);
const runner = createRunner(daemon, scopes, {
  ...{ clock, disk, log, ownsProcess: true, captures: true },
  surroundings: ({ home, config }) => surroundingsOf(home, config, clock),
  types: typeLoader(stepledger),
});
const calls: RunnerCalls = {
  ...runner,
  async load(settings) {
    const loaded = await runner.load(settings);
    // Node otherwise writes the cache at exit, which a runner that is killed never reaches.
    setTimeout(() => (nodeModule as { flushCompileCache?: () => void }).flushCompileCache?.(), 500);
    return loaded;
  },
  end: () => exit(0),
};
beatThroughPool((load) => daemon.beat(load));

const onStray = (error: unknown): void => {
  if (!scopes.blame(error)) log.error({ err: error }, `An error that nothing caught, in a runner: ${messageOf(error)}`);
};
process.on('uncaughtException', onStray).on('unhandledRejection', onStray);
// A service manager signals every process of the daemon. It is the daemon that says when a runner's steps must end.
for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, () => {});

// A step that exits is found out like any other crash. Other code may have no task left to blame, and would end
// runner after runner, so for it an exit is an error.
process.exit = (code) => {
  if (scopes.getStore()?.owner.isBody === false) throw new Fatal(`process.exit(${code ?? ''}) was called`);
  return exit(code);
};
