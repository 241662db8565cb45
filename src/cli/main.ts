#!/usr/bin/env node
import { CommanderError } from 'commander';
import { messageOf } from '../base/errors.ts';
import { EXIT, Failure } from './failure.ts';
import { commandFirst } from './flags.ts';
import { launcherForServe } from './launcher.ts';
import { Terminal } from './terminal.ts';

function report(error: unknown): number {
  // Commander has already printed its help or its complaint.
  if (error instanceof CommanderError) return error.exitCode === 0 ? EXIT.ok : EXIT.usage;
  const { remedy } = (error ?? {}) as { remedy?: string };
  const fault = error instanceof TypeError || error instanceof ReferenceError;
  new Terminal(process.stderr).prose(`error: ${(fault && error.stack) || messageOf(error)}\n${remedy ?? ''}`);
  return error instanceof Failure ? error.exitCode : EXIT.failed;
}

const streams = [process.stdout, process.stderr];
// A reader that has gone (`| head`, a closed terminal) is no reason to stop a task or a daemon.
for (const stream of streams) stream.on('error', () => {});

let exitCode: number = EXIT.ok;
try {
  const words = commandFirst(process.argv.slice(2));
  // The first runner starts now, and loads on another core while the commands and the daemon do here.
  const launcher = words[0] === 'serve' ? launcherForServe() : undefined;
  const { buildProgram } = await import('./program.ts');
  await buildProgram((code) => {
    exitCode = code;
  }, launcher).parseAsync(words, { from: 'user' });
} catch (error) {
  exitCode = report(error);
}

// A task's code may have left a timer or a socket open, so the process is ended, but only once pipes have drained.
await Promise.all(streams.map((stream) => new Promise((resolve) => stream.write('', resolve))));
process.exit(exitCode);
