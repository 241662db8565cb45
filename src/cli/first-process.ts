// A container's first process inherits every orphan, and must reap them. Node cannot, and a shell can.
import { existsSync } from 'node:fs';

/** It passes signals on, and ends as the program does. A signal ends a `wait` early, so it waits again. */
const REAPER = `
  exec 3<&0
  "$@" <&3 3<&- &
  for signal in HUP INT TERM; do trap "kill -$signal $!; again=1" $signal; done
  while again=; wait $!; code=$?; [ "$again" ]; do :; done
  exit $code`;

/** If this is a first process, it becomes a shell that runs this command, and then this doesn't return. */
export function leaveFirstPlace(warn: (text: string) => void): void {
  if (process.pid !== 1) return;
  const { execve } = process as { execve?: (file: string, args: string[], env: NodeJS.ProcessEnv) => never };
  const command = [process.execPath, ...process.execArgv, ...process.argv.slice(1)];
  if (execve && existsSync('/bin/sh')) execve('/bin/sh', ['sh', '-c', REAPER, 'sh', ...command], process.env);
  warn(
    "This is the container's first process, and here it cannot reap what commands leave running. " +
      'Start the container with --init, or use Node 22.15 or later.',
  );
}
