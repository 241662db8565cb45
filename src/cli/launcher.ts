import { processLauncher } from '../daemon/runners/process.ts';
import type { Launcher } from '../runner/messages.ts';
import { leaveFirstPlace } from './first-process.ts';
import { Terminal } from './terminal.ts';

/** Starts a runner at once. */
export function launcherForServe(): Launcher {
  leaveFirstPlace((text) => new Terminal(process.stderr).print(text));
  return processLauncher({ stdout: process.stdout, stderr: process.stderr, stdin: true });
}
